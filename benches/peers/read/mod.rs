//! From bytes to the values that a program uses, with strings unescaped and numbers converted.

mod derived;
mod views;

use std::ffi::{CStr, c_char};
use std::hint::black_box;

// The C library, which native/read_mcpline.c calls.
use mcpline_c as _;

use crate::corpus::{self, File};
use crate::race::Race;

/// `enum job` of native/tally.h.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
enum Job {
    /// The id and the method.
    Envelope,
    /// A call's name and arguments, a result's content, or the names and descriptions of a list.
    Use,
    /// Every key and value.
    All,
}

/// `struct tally` of native/tally.h: a sum over what was read, in any order.
#[repr(C)]
struct Tally {
    sum: u64,
    /// Whether each byte counts, and not only the lengths.
    is_checking: bool,
}

impl Tally {
    #[inline(always)]
    fn text(&mut self, text: &str) {
        let mut hash = 1 + text.len() as u64;
        if self.is_checking {
            hash = text
                .bytes()
                .fold(hash, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        }
        self.add(hash);
    }

    #[inline(always)]
    fn add(&mut self, amount: u64) {
        self.sum = self.sum.wrapping_add(amount);
    }
}

unsafe extern "C" {
    #[cfg(read_mcpline)]
    fn read_from_c(
        text: *const u8,
        size: usize,
        job: Job,
        with_nodes: bool,
        memory: *mut u8,
        room: usize,
        tally: &mut Tally,
    );
    #[cfg(read_simdjson)]
    fn read_with_simdjson(text: *const u8, size: usize, job: Job, tally: &mut Tally);
    #[cfg(read_simdjson)]
    fn simdjson_release() -> *const c_char;
}

type Contender<'a> = (&'static str, Box<dyn FnMut(&mut Tally) + 'a>);

const SIMDJSON: &str = "simdjson DOM";

/// Each ratio that is printed: its measure, its language, and the contender that is ours.
const RATIOS: [(&str, &str, &str); 4] = [
    ("read-chunks", "rust", "Rust, 4 KiB chunks"),
    ("read-spans", "c", "C, spans"),
    ("read", "rust", "Rust"),
    ("read", "c", "C, nodes"),
];

pub fn run() {
    match installed_simdjson() {
        Some(version) => println!("\nThe peer is simdjson {version}."),
        None => println!("\nsimdjson is not installed, so there are no ratios to it."),
    }
    let mut ratios = Vec::new();
    for file in corpus::load() {
        for (name, job) in [("envelope", Job::Envelope), ("use", Job::Use), ("all", Job::All)] {
            let times = race(name, &file, contenders(&file, job));
            for (measure, language, ours) in RATIOS {
                let ratio = times.speed_over(ours, SIMDJSON);
                ratios.extend(
                    ratio.map(|it| (measure, format!("{name}-{language} {} {it:.2}", file.name))),
                );
            }
        }
        let ratio =
            race("serde", &file, derived::contenders(&file)).speed_over("mcpline", "sonic-rs");
        ratios.extend(ratio.map(|it| ("read", format!("serde-rust {} {it:.2}", file.name))));
    }
    println!();
    ratios.sort_by_key(|(measure, rest)| (*measure == "read", *measure, rest.clone()));
    ratios.iter().for_each(|(measure, rest)| println!("ratio {measure} {rest}"));
}

fn installed_simdjson() -> Option<&'static str> {
    #[allow(unused_mut, unused_assignments, reason = "simdjson may be missing")]
    let mut version: *const c_char = std::ptr::null();
    #[cfg(read_simdjson)]
    {
        // SAFETY: the function has no conditions.
        version = unsafe { simdjson_release() };
    }
    // SAFETY: it is a string literal.
    (!version.is_null()).then(|| unsafe { CStr::from_ptr(version) }.to_str().expect("ASCII"))
}

/// Checks that the contenders read the same values, and times them.
fn race(job: &str, file: &File, contenders: Vec<Contender<'_>>) -> crate::race::Times {
    let (mut race, mut expected) = (Race::default(), None);
    for (name, mut pass) in contenders {
        let mut tally = Tally { sum: 0, is_checking: true };
        pass(&mut tally);
        assert_eq!(tally.sum, *expected.get_or_insert(tally.sum), "{name} disagrees on {job}");
        race.enter(name, move || pass(black_box(&mut Tally { sum: 0, is_checking: false })));
    }
    race.run(&format!("read {job} of {}", file.name), file.megabytes(), "MB")
}

/// The size of a line buffer, and of a scratch buffer: a host's usual limit, or the whole file.
fn room(file: &File) -> usize {
    file.text().len().max(1 << 20)
}

fn contenders(file: &File, job: Job) -> Vec<Contender<'_>> {
    let (text, room) = (file.text().as_bytes(), room(file));
    let mut contenders: Vec<Contender<'_>> = Vec::new();
    for (name, chunk_size) in [("Rust", usize::MAX), ("Rust, 4 KiB chunks", 4096)] {
        let mut memory = vec![0; 2 * room];
        let pass =
            move |tally: &mut Tally| views::read(text.chunks(chunk_size), job, &mut memory, tally);
        contenders.push((name, Box::new(pass)));
    }
    #[cfg(read_mcpline)]
    for (name, with_nodes) in [("C, nodes", true), ("C, spans", false)] {
        let mut memory = vec![0; 2 * room];
        // SAFETY: the text and the memory have the sizes given.
        let pass = move |tally: &mut Tally| unsafe {
            read_from_c(
                text.as_ptr(),
                text.len(),
                job,
                with_nodes,
                memory.as_mut_ptr(),
                room,
                tally,
            );
        };
        contenders.push((name, Box::new(pass)));
    }
    #[cfg(read_simdjson)]
    contenders.push((
        SIMDJSON,
        // SAFETY: the text is readable, and so is the padding that a `File` keeps after it.
        Box::new(move |tally| unsafe { read_with_simdjson(text.as_ptr(), text.len(), job, tally) }),
    ));
    contenders
}
