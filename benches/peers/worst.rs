//! The worst input, and the longest, at one size and at ten times that. Each runs in a process of
//! its own, which makes its input as it goes, so that peak memory is the codec's to answer for.

use std::hint::black_box;
use std::process::Command;

use mcpline::frame::{Decoder, Encoder, Flow, Plan, Pull, Site, Spill};
use mcpline::json::{self, Object, Streamed};
use mcpline::rpc::{FaultKind, Message, Outgoing};

const SIZE: usize = 1 << 20;
/// Holds the larger size, and is touched at both, so that it counts the same in each.
const LIMIT: usize = 11 * SIZE;

/// A line of any size: a start, a repeated unit and an end.
struct Case {
    name: &'static str,
    parts: [&'static str; 3],
    chunk: usize,
    limit: usize,
    fault: Option<FaultKind>,
}

const fn case(name: &'static str, parts: [&'static str; 3]) -> Case {
    Case { name, parts, chunk: 1 << 16, limit: LIMIT, fault: None }
}

const CASES: [Case; 6] = [
    case("all-escapes", [r#""result":""#, r#"\\\"\ud83d\ude00\t"#, "\"}\n"]),
    case("all-brackets", [r#""result":["#, "[[[[[[[[{}]]]]]]]],", "0]}\n"]),
    Case { chunk: 1, ..case("byte-at-a-time", [r#""result":["#, r#"{"é\n":-1.5},"#, "0]}\n"]) },
    case("repeated-keys", [r#""result":{"#, r#""k":0,"\u006b":1,"#, "\"k\":2}}\n"]),
    Case {
        fault: Some(FaultKind::RepeatedMember),
        ..case("repeated-envelope", ["", r#""result":0,"\u0069d":1,"#, "\"id\":1}\n"])
    },
    Case {
        limit: 512,
        fault: Some(FaultKind::CutOff),
        ..case("endless-line", ["", r#""key":["text",1],"#, ""])
    },
];

pub fn run() {
    const ROUNDS: usize = 7;
    println!("\nworst cases: best of {ROUNDS} in processor milliseconds, and peak memory in KiB");
    let streamed = ("streamed-and-spilled", 256 * SIZE / 10);
    for (name, size) in CASES.iter().map(|case| (case.name, SIZE)).chain([streamed]) {
        // The sizes take turns, as a shared machine's speed changes from one second to the next.
        let mut best = [(f64::MAX, f64::MAX); 2];
        for turn in 0..2 * ROUNDS {
            let (time, memory) = in_a_child(name, [size, 10 * size][turn % 2]);
            let best = &mut best[turn % 2];
            *best = (best.0.min(time), best.1.min(memory));
        }
        let [(time, memory), (long_time, long_memory)] = best;
        println!(
            "  {name:<22}{:>4} MiB {time:>7.2} {memory:>6}   {:>4} MiB {long_time:>7.2} {long_memory:>6}",
            size / SIZE,
            10 * size / SIZE,
        );
        println!("ratio tenfold-time {name} {:.2}", long_time / time);
        println!("ratio tenfold-memory {name} {:.2}", long_memory / memory);
    }
}

/// The time and the peak memory of one case.
fn in_a_child(name: &str, size: usize) -> (f64, f64) {
    let mut child = Command::new(std::env::current_exe().expect("this program"));
    let output = child.args(["--worst", name, &size.to_string()]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("a time and a size")
}

/// The child's side: prints the best time and the peak memory.
pub fn measure(name: &str, size: usize) {
    let case = CASES.iter().find(|case| case.name == name);
    let mut buffer = vec![0xFF; case.map_or(512, |case| case.limit)];
    let times = (0..2).map(|_| {
        let start = processor_milliseconds();
        match case {
            Some(case) => decode(case, size, &mut buffer),
            None => stream_and_spill(size, &mut buffer),
        }
        processor_milliseconds() - start
    });
    let best = times.fold(f64::MAX, f64::min);
    // Only Linux tells; elsewhere the memory reads as zero.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    println!("[{best}, {}]", peak.unwrap_or("0"));
}

/// On a busy machine a long pass is always interrupted, so the wall clock would count against it.
fn processor_milliseconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

fn decode(case: &Case, size: usize, buffer: &mut [u8]) {
    let [start, unit, end] = case.parts;
    let block = unit.repeat((1 << 16) / unit.len());
    let blocks = std::iter::repeat_n(block.as_str(), size >> 16);
    let parts = [r#"{"jsonrpc":"2.0","id":1,"#, start].into_iter().chain(blocks).chain([end]);
    let (mut decoder, mut outcomes) = (Decoder::new(buffer), Vec::new());
    for mut chunk in parts.flat_map(|part| part.as_bytes().chunks(case.chunk)) {
        while let Some(item) = decoder.decode(&mut chunk) {
            if let Ok(Message::Response(response)) = item {
                black_box(response.result().read::<Object<'_>>().map(|it| it.get("k")).ok());
            }
            outcomes.push(item.err().map(|fault| fault.kind()));
        }
    }
    outcomes.extend(decoder.finish().map(|item| item.err().map(|fault| fault.kind())));
    assert_eq!(outcomes, [case.fault]);
}

#[derive(Default)]
struct Tally {
    bytes: usize,
    is_committed: bool,
}

impl Spill for Tally {
    fn plan(&mut self, _: &Site<'_>) -> Plan {
        Plan::TEXT
    }

    fn begin(&mut self, _: &Site<'_>) {}

    fn fragment(&mut self, bytes: &[u8]) {
        self.bytes += black_box(bytes).len();
    }

    fn end(&mut self, outcome: mcpline::Result) {
        outcome.expect("whole text");
    }

    fn settle(&mut self, is_valid: bool) {
        self.is_committed = is_valid;
    }
}

/// One text result from an encoder to a decoder, each with 512 bytes.
fn stream_and_spill(size: usize, buffer: &mut [u8]) {
    let block = "A line of the log, with \"quotes\" and 温度.\n".repeat(100);
    let (size, mut given) = (size / block.len() * block.len(), 0);
    let mut source = |room: &mut [u8]| {
        let rest = if given < size { &block.as_bytes()[given % block.len()..] } else { &[] };
        given += rest.len().min(room.len());
        Ok(Pull::from_slice(rest, room))
    };
    let result = json::from_fn(|json| _ = json.begin_object().member("text", Streamed::Text).end());
    let (message, mut output) = (Outgoing::result(&1, &result), [0; 512]);
    let (mut encoder, mut decoder) = (Encoder::new(&mut output), Decoder::new(buffer));
    let mut stream = encoder.stream(&message, &mut source).unwrap();
    let (mut tally, mut flow) = (Tally::default(), Flow::More);
    while flow != Flow::Done {
        flow = stream.pump(&mut encoder).unwrap();
        let mut chunk = encoder.pending();
        while let Some(item) = decoder.decode_with(&mut chunk, &mut tally) {
            item.expect("a valid message");
        }
        encoder.sent(usize::MAX);
    }
    assert_eq!((tally.bytes, tally.is_committed), (size, true));
}
