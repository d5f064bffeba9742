//! Children, signals, terminals and serial ports.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::process::Command;
use std::sync::mpsc;
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use serde_json::{Value, json};

use crate::calls::{asking, form};
use crate::script::{Run, converse, mcpline, notification, prepare, reply, text};

/// Shell that answers `initialize`.
const OPEN: &str = r#"read line; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"sh","version":""}}}'"#;

fn info_from_shell(script: &str) -> Command {
    mcpline(&["info", "--revision", "2025-11-25", "--", "sh", "-c", script])
}

/// A new pseudo-terminal: the side that plays the user or the device, the other, and its name.
fn pseudo_terminal() -> (File, OwnedFd, String) {
    let master =
        pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
    let name = pty::ptsname(&master, []).unwrap().into_string().unwrap();
    let slave = File::options().read(true).write(true).open(&name).unwrap();
    (master.into(), slave.into(), name)
}

/// All that a terminal shows of `command`, whose user types `typed`.
fn on_terminal(mut command: Command, typed: &str) -> String {
    let (mut master, slave, _) = pseudo_terminal();
    command.env("TERM", "xterm").env("NO_COLOR", "1");
    command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
    let mut child = command.spawn().unwrap();
    drop(command);
    master.write_all(typed.as_bytes()).unwrap();
    let mut shown = Vec::new();
    // Linux reports the closing of the other side as an error.
    _ = master.read_to_end(&mut shown);
    let shown = String::from_utf8(shown).unwrap().replace("\r\n", "\n");
    assert!(child.wait().unwrap().success(), "{shown}");
    shown
}

#[test]
fn a_childs_standard_error_passes_through_and_its_input_is_closed_first() {
    let script = format!(r"printf 'a\033b\n' >&2; {OPEN}; cat >/dev/null; echo closed >&2");
    let run = Run::from(info_from_shell(&script).output().unwrap());
    assert_eq!((run.status, &*run.stderr), (0, "a\u{1b}b\nclosed\n"));
}

#[test]
fn a_child_that_exits_has_its_status_reported() {
    Run::from(info_from_shell("exit 7").output().unwrap()).failed(3, "exited with status 7");
}

// Each `sleep` below holds standard error open, so the output ends only once all have ended.
#[test]
fn a_child_that_outstays_its_input_is_terminated_with_what_it_started() {
    let script = format!(
        "trap 'echo terminated >&2; exit' TERM; (sleep 90; echo orphan >&2) & {OPEN}; wait"
    );
    assert_eq!(Run::from(info_from_shell(&script).output().unwrap()).stderr, "terminated\n");
}

#[test]
fn a_child_that_ignores_termination_is_killed() {
    let script = format!("trap '' TERM; {OPEN}; sleep 90; echo survived >&2");
    assert_eq!(Run::from(info_from_shell(&script).output().unwrap()).stderr, "");
}

#[test]
fn what_a_child_leaves_behind_is_ended() {
    let script = format!("(sleep 90; echo orphan >&2) & {OPEN}; cat >/dev/null");
    assert_eq!(Run::from(info_from_shell(&script).output().unwrap()).stderr, "");
}

#[test]
fn ctrl_c_cancels_the_call() {
    let (called, call) = mpsc::channel();
    let (mut command, server) = prepare(&["call", "t"], move |request: &Value| {
        (request["method"] == "tools/call").then(|| called.send(request["id"].clone()).unwrap())?;
        Some(String::new())
    });
    let child = command.spawn().unwrap();
    let id = call.recv().unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    let run = Run { received: server.join().unwrap(), ..run };
    run.failed(130, "interrupted");
    assert_eq!(run.params_of("notifications/cancelled")[0]["requestId"], id);
}

#[test]
fn a_terminal_gets_a_progress_bar_and_none_of_the_peers_control_characters() {
    const HOSTILE: &str = "\u{1b}]0;x\u{7}\u{9b}";
    let (command, _) = prepare(&["call", "t", "--trace"], |request: &Value| {
        let token = &request["params"]["_meta"]["progressToken"];
        let progress =
            json!({"progressToken": token, "progress": 1, "total": 2, "message": HOSTILE});
        (request["method"] == "tools/call").then(|| {
            notification("notifications/progress", progress)
                + &notification("notifications/message", json!({"level": "info", "data": HOSTILE}))
                + &format!("{HOSTILE}\n")
                + &reply(request, text(HOSTILE))
        })
    });
    let shown = on_terminal(command, "");
    assert!(shown.contains("█░") && shown.contains(" 50%"), "{shown}");
    assert!(shown.ends_with("\r\u{1b}[K\\u001b]0;x\\u0007\\u009b\n"), "{shown:?}");
    assert!(!shown.replace("\r\u{1b}[K", "").contains(|it: char| it.is_control() && it != '\n'));
}

#[test]
fn a_childs_standard_error_is_made_harmless_for_a_terminal() {
    let shown = on_terminal(info_from_shell(&format!(r"printf 'a\033[2Jb' >&2; {OPEN}")), "");
    assert!(shown.contains("a\\u001b[2Jb\n"), "{shown:?}");
}

#[test]
fn a_user_at_a_terminal_fills_in_a_form_until_it_is_right() {
    let shown = on_terminal(prepare(&["call", "t"], asking(form())).0, "y\nold\n\n7\n\n");
    assert_eq!(shown.matches("age (integer, required): ").count(), 3);
    assert!(
        shown.ends_with("{\"action\":\"accept\",\"content\":{\"age\":7,\"tea\":true}}\n"),
        "{shown}"
    );
}

#[test]
fn a_serial_port_gets_a_line_feed_and_then_the_session() {
    let (master, slave, name) = pseudo_terminal();
    let noisy = |message: &Value| message.is_null().then(|| "\u{7f}boot v1\r\n".into());
    let device = thread::spawn(move || converse(&master, &master, noisy));
    let output = mcpline(&["call", "t", "count=1", "--serial", &name, "--baud", "9600"]).output();
    drop(slave);
    assert_eq!(Run::from(output.unwrap()).succeeded(), "{\"count\":1}\n");
    let received = device.join().unwrap();
    assert!(received[0].is_null() && !received[1..].contains(&Value::Null));
}

#[test]
fn a_child_may_write_while_it_shuts_down() {
    let script = format!("{OPEN}; cat >/dev/null; yes | head -c 1000000 && echo saved >&2");
    let run = Run::from(info_from_shell(&script).output().unwrap());
    assert!(run.stderr.ends_with("saved\n"), "{}", run.stderr);
}

#[test]
fn a_dead_child_is_noticed_though_another_process_holds_its_output() {
    for holder in ["sleep 90", "while echo; do sleep 0.05; done", "yes ''"] {
        let mut command =
            mcpline(&["info", "--timeout", "0", "--revision", "2025-11-25", "--", "sh", "-c"]);
        let output = command.arg(format!("({holder}) & exit 7")).output().unwrap();
        Run::from(output).failed(3, "exited with status 7");
    }
}
