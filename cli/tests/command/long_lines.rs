//! Results that are longer than the 1 MiB which the command holds in memory.

use serde_json::{Value, json};

use crate::script::{Run, answering, prepare, reply, run, text};

fn long_text() -> String {
    "A \"quoted\" line from the café, 日本語 😀, with more words in it.\n".repeat(20_000)
}

#[test]
fn a_long_text_is_printed_whole_though_its_type_and_id_come_last() {
    let result = text(&long_text()).to_string().replace('é', "\\u00e9");
    assert!(result.ends_with(r#""type":"text"}]}"#));
    assert!(
        run(&["call", "t"], answering("tools/call", &result)).succeeded() == long_text() + "\n"
    );
    assert!(
        run(&["call", "t", "--json"], answering("tools/call", &result)).succeeded()
            == result + "\n"
    );
}

#[test]
fn a_result_that_is_large_in_structure_is_printed_whole() {
    let items: Vec<_> =
        (0..50_000).map(|n| json!({"type": "text", "text": n.to_string()})).collect();
    let result =
        json!({"content": items, "isError": true, "structuredContent": {"n": vec![1; 600_000]}});
    let run = run(&["call", "t"], answering("tools/call", result));
    assert_eq!(run.status, 1);
    assert!(run.stdout == (0..50_000).map(|n| format!("{n}\n")).collect::<String>());
}

#[test]
fn a_long_blob_is_saved_whole() {
    let folder = tempfile::tempdir().unwrap();
    let contents =
        json!({"contents": [{"uri": "a:", "blob": "AAECAwQF\n".repeat(150_000) + "Bg=="}]});
    let words = ["read", "a:", "--out", folder.path().to_str().unwrap()];
    run(&words, answering("resources/read", contents)).succeeded();
    let saved = std::fs::read(folder.path().join("blob-1.bin")).unwrap();
    assert!(saved == [[0, 1, 2, 3, 4, 5].repeat(150_000), vec![6]].concat());
}

#[test]
fn nothing_is_printed_of_a_long_line_that_ends_badly() {
    for (ending, cause) in [(",NaN}\n", "invalid JSON"), ("", "closed the connection")] {
        let run = run(&["call", "t"], move |request: &Value| {
            let start = format!(r#"{{"jsonrpc":"2.0","id":{},"result":"#, request["id"]);
            (request["method"] == "tools/call")
                .then(|| format!("{start}{}{ending}", text(&long_text())))
        });
        run.failed(3, cause);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_long_line_that_is_not_the_result_is_not_taken_for_it() {
    let run = run(&["call", "t"], |request: &Value| {
        let stray = reply(&json!({"id": 999}), text(&long_text().to_uppercase()));
        let result = reply(request, text(&long_text()));
        (request["method"] == "tools/call").then(|| format!("{stray}{result}{stray}"))
    });
    assert!(run.succeeded() == long_text() + "\n");
}

#[test]
fn a_line_beyond_the_limit_is_refused() {
    let run =
        run(&["call", "t", "--max-size", "1MiB"], answering("tools/call", text(&long_text())));
    run.failed(3, "longer than 1 MiB; --max-size");
    assert_eq!(run.stdout, "");
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let (mut command, _) = prepare(&["call", "t"], answering("tools/call", text(&long_text())));
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.status, &*run.stderr), (0, ""));
}
