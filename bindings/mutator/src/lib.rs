//! A custom mutator for libFuzzer. `include/mcpline_mutator.h` declares and describes it.

use std::ffi::{c_char, c_uint};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{mem, slice};

use arbitrary::Unstructured;
use mcpline::arbitrary::Generator;
use mcpline::json::{Object, Value};

/// libFuzzer's own mutator, `LLVMFuzzerMutate`.
type Mutate = unsafe extern "C" fn(data: *mut u8, size: usize, max_size: usize) -> usize;

const LISTS: [&str; 4] = ["tools", "prompts", "resources", "resourceTemplates"];
/// How much longer one string may get in one mutation.
const GROWTH: usize = 64;

/// libFuzzer gives a mutator no state of its own, so this is global.
fn generator() -> MutexGuard<'static, Generator> {
    static GENERATOR: LazyLock<Mutex<Generator>> =
        LazyLock::new(|| Generator::new().with_edges().with_flaws().into());
    GENERATOR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Learns the lists among the lines of `text`, and gives their number.
///
/// # Safety
///
/// `text` is null, or points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_mutator_learn(text: *const c_char, length: usize) -> usize {
    if text.is_null() {
        return 0;
    }
    // SAFETY: the caller vouches for the bytes.
    let text = unsafe { slice::from_raw_parts(text.cast::<u8>(), length) };
    // One value may span lines, as a file that was laid out for people does.
    let lists: Vec<_> = match list(text) {
        Some(list) => vec![list],
        None => text.split(|&byte| byte == b'\n').filter_map(list).collect(),
    };
    let mut generator = generator();
    *generator = lists.iter().copied().fold(mem::take(&mut *generator), Generator::with_list);
    lists.len()
}

/// The result of a list method, whether or not its response is around it.
fn list(json: &[u8]) -> Option<Object<'_>> {
    let json = json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(json);
    let object: Object<'_> = Value::parse(json).ok()?.read().ok()?;
    let result = object.required("result").unwrap_or(object);
    LISTS.iter().any(|key| result.get(key).is_some()).then_some(result)
}

/// Mutates the `size` bytes at `data`, and gives their new size.
///
/// # Safety
///
/// `data` is null, or points to `max_size` bytes that may be written and to `size` that may be read.
/// `mutate` is null, or behaves as `LLVMFuzzerMutate` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_mutator_mutate(
    data: *mut u8,
    size: usize,
    max_size: usize,
    seed: c_uint,
    mutate: Option<Mutate>,
) -> usize {
    if data.is_null() || max_size == 0 {
        return 0;
    }
    // SAFETY: the caller vouches for the bytes.
    let input = unsafe { slice::from_raw_parts(data, size) }.to_vec();
    let scramble = |bytes: &mut Vec<u8>, room: usize| {
        let Some(mutate) = mutate else { return };
        let size = bytes.len().min(room);
        bytes.resize(room, 0);
        // SAFETY: `bytes` has `room` bytes, and `size` is no more than that.
        let size = unsafe { mutate(bytes.as_mut_ptr(), size, room) };
        bytes.truncate(size);
    };
    let (mut rng, generator) = (fastrand::Rng::with_seed(seed.into()), generator());
    // Now and then the bytes change without regard to their structure, to try the parser too.
    let attempts = if mutate.is_some() && !input.is_empty() && rng.u8(..8) == 0 { 0 } else { 8 };
    let mutant = (0..attempts).find_map(|_| {
        let mut noise = [0; 512];
        rng.fill(&mut noise);
        let within = &mut |bytes: &mut Vec<u8>| scramble(bytes, bytes.len() + GROWTH);
        let mutant = generator.mutate(&mut Unstructured::new(&noise), &input, within).ok()?;
        (mutant.len() <= max_size && mutant != input).then_some(mutant)
    });
    let mutant = mutant.unwrap_or_else(|| {
        let mut bytes = input;
        scramble(&mut bytes, max_size);
        bytes
    });
    let size = mutant.len().min(max_size);
    // SAFETY: `data` has room for `max_size` bytes, and `mutant` is memory of our own.
    unsafe { data.copy_from_nonoverlapping(mutant.as_ptr(), size) };
    size
}
