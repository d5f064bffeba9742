//! `mcpline check`: a quick, fixed examination of a server, in each era that it speaks.

mod exam;
mod features;
mod lists;
mod messages;
mod schemas;

use std::io::{self, Write};

use serde_json::json;

use self::exam::{Exam, Finding};
use crate::exit::{Failure, Result};
use crate::probe::rule::Level;
use crate::probe::{self, Options};
use crate::size::counted;
use crate::terminal::{self, ERROR, FAINT, STRONG, Stdout, WARNING};

type Topic = (&'static str, fn(&mut Exam<'_>) -> Result);

/// Those that send malformed lines come last, since the oracle then allows more.
const TOPICS: [Topic; 9] = [
    ("lists", lists::entries),
    ("pages", lists::pages),
    ("ids", messages::ids),
    ("errors", features::errors),
    ("calls", features::calls),
    ("cancellation", features::cancellation),
    ("framing", messages::framing),
    ("malformed lines", messages::malformed),
    ("the handshake", messages::handshake),
];

pub fn run(options: Options) -> Result {
    let (server, eras) = options.survey()?;
    let (mut output, mut levels, mut exchanges) = (terminal::stdout(), Vec::new(), 0);
    for era in &eras {
        let mut exam = Exam::new(&server, era);
        for (name, examine) in TOPICS {
            terminal::set_status(&format!("checking {name} in {}", era.revision));
            let outcome = examine(&mut exam);
            terminal::set_status("");
            for finding in exam.take_findings() {
                levels.push(finding.rule.level);
                let show = if options.json { show_json } else { show };
                show(&mut output, &finding).and_then(|()| output.flush())?;
            }
            match outcome {
                // A server that cannot be restarted has gone, and a finding says why.
                Err(Failure::Protocol(cause)) if exam.has_lost_server() => {
                    terminal::note(WARNING, "stopped", cause);
                    break;
                }
                outcome => outcome?,
            }
        }
        exchanges += exam.finish();
    }
    let count = |level| levels.iter().filter(|it| **it == level).count() as u64;
    let [failures, warnings, advice] = [Level::Failure, Level::Warning, Level::Advice].map(count);
    let revisions: Vec<_> = eras.iter().map(|era| era.revision.name()).collect();
    if options.json {
        let summary = json!({
            "type": "summary", "revisions": revisions, "exchanges": exchanges,
            "failures": failures, "warnings": warnings, "advice": advice,
            "tools_called": server.permit.allowed, "tools_left_out": server.permit.withheld,
        });
        writeln!(output, "{summary}")?;
    } else {
        let (failures, warnings) = (counted(failures, "failure"), counted(warnings, "warning"));
        let advice = counted(advice, "piece") + " of advice";
        output.styled(STRONG, format_args!("{failures}, {warnings}, {advice}"))?;
        writeln!(output, " ({} in {})", counted(exchanges, "exchange"), revisions.join(" and "))?;
    }
    output.flush()?;
    if failures > 0 { Err(Failure::Reported) } else { Ok(()) }
}

fn show(output: &mut Stdout, finding: &Finding) -> io::Result<()> {
    let Finding { rule, revision, reason, lines, stderr } = finding;
    let style = match rule.level {
        Level::Failure => ERROR,
        Level::Warning => WARNING,
        Level::Advice => STRONG,
    };
    output.styled(style, format_args!("{} [{}]", rule.level.name(), rule.name))?;
    writeln!(output, " {revision}: {}", terminal::escape(reason.as_bytes()))?;
    probe::show_exchange(output, lines, stderr)?;
    writeln!(output, "  {}", rule.text)?;
    output.styled(FAINT, format_args!("  {}", rule.place(*revision)))?;
    writeln!(output, "\n")
}

fn show_json(output: &mut Stdout, finding: &Finding) -> io::Result<()> {
    let Finding { rule, revision, reason, lines, stderr } = finding;
    let finding = json!({
        "type": "finding", "level": rule.level.name(), "rule": rule.name, "reason": reason,
        "revision": revision.name(), "rule_text": rule.text, "specification": rule.place(*revision),
        "sent": probe::texts(lines, true), "received": probe::texts(lines, false), "stderr": stderr,
    });
    writeln!(output, "{finding}")
}
