//! Each oracle on the seeds that its fuzz target starts from.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use crate::oracles::*;
use crate::seeds::{literals, seed};

fn for_each_seed<T>(count: u64, check: fn(&[u8]) -> T) -> Vec<T> {
    let count = if std::env::var_os("MCPLINE_LARGE").is_some() { 20 * count } else { count };
    let run =
        |number| catch_unwind(|| check(&seed(number))).unwrap_or_else(|_| panic!("seed {number}"));
    (0..count).map(run).collect()
}

/// The runs must have reached each thing that they count.
fn assert_lively(runs: &[[usize; 3]]) {
    let totals = [0, 1, 2].map(|index| runs.iter().map(|run| run[index]).sum::<usize>());
    assert!(totals.iter().all(|&total| total >= 10), "{totals:?}");
}

#[test]
fn the_decoder_agrees_with_serde_json() {
    for_each_seed(300, differential::check);
}

#[test]
fn chunks_and_buffer_sizes_change_nothing() {
    for_each_seed(200, chunking::check);
}

#[test]
fn back_ends_agree_with_the_plain_loop() {
    for_each_seed(200, backends::check);
}

#[test]
fn what_is_written_reads_back() {
    for_each_seed(200, round_trip::check);
}

#[test]
fn fragments_join_up_to_the_buffered_string() {
    for_each_seed(300, spill::check);
}

#[test]
fn a_server_answers_each_request_once_in_valid_lines() {
    server::check(b"");
    assert_lively(&for_each_seed(500, server::run));
}

#[test]
fn a_clients_calls_end_exactly_once() {
    client::check(b"");
    assert_lively(&for_each_seed(300, client::run));
}

#[test]
fn events_follow_the_standard_and_headers_stay_text() {
    for_each_seed(200, http::check);
}

/// `scripts/fuzz` gives the fuzzers the folder that this leaves behind.
#[test]
fn the_json_that_other_tests_spell_out_passes_every_oracle() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz-seeds");
    fs::create_dir_all(&folder).unwrap();
    let literals = literals(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"));
    assert!(literals.len() > 100);
    for (index, input) in (0..400).map(seed).chain(literals.clone()).enumerate() {
        fs::write(folder.join(index.to_string()), input).unwrap();
    }
    let oracles = [differential::check, chunking::check, backends::check, round_trip::check];
    for check in
        oracles.into_iter().chain([spill::check, server::check, client::check, http::check])
    {
        literals.iter().for_each(|input| check(input));
    }
}

/// A fuzzer is slow to find the numbers that are nearly right, and there are few enough to try all.
#[test]
fn every_short_spelling_of_a_number_gets_serde_jsons_verdict() {
    let mut spellings = vec![String::new()];
    for _ in 0..5 {
        let longer = |start| "-+01.e".chars().map(move |last| format!("{start}{last}"));
        spellings = spellings.into_iter().flat_map(longer).collect();
        for number in &spellings {
            differential::check(number.as_bytes());
            differential::check(format!(r#"{{"id":{number},"params":{{}}}}"#).as_bytes());
            // The padding brings it to the vector code.
            differential::check(format!(r#"[[{number},"{:64}"]]"#, "").as_bytes());
        }
    }
}
