//! The back ends agree, and read nothing but their input.

use mcpline::unstable::Backend;

use crate::agreement;

#[test]
fn every_back_end_gives_the_plain_loops_verdict_at_every_alignment() {
    assert_eq!(Backend::available().next().unwrap().name, "plain");
    assert!(Backend::available().count() >= 2);
    agreement::for_each_line(3000, agreement::check);
}

#[test]
fn every_back_end_gives_the_plain_loops_verdict_on_dense_structure() {
    agreement::for_each_structure(10_000, agreement::check);
}

#[test]
fn every_back_end_gives_the_plain_loops_verdict_on_misspelt_literals_and_numbers() {
    agreement::for_each_scalar(agreement::check);
}

#[cfg(unix)]
#[test]
fn no_load_touches_an_unreadable_page_on_either_side() {
    use mcpline::frame::Encoder;
    use mcpline::json::Value;

    // SAFETY: a fresh private mapping, of which only the middle page is made accessible and is
    // viewed. It is never unmapped.
    let page = unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let start = libc::mmap(std::ptr::null_mut(), 3 * size, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(start, libc::MAP_FAILED);
        let middle = start.byte_add(size);
        assert_eq!(libc::mprotect(middle, size, libc::PROT_READ | libc::PROT_WRITE), 0);
        std::slice::from_raw_parts_mut(middle.cast::<u8>(), size)
    };
    for piece in ["x", "\\n", "é", "\\u00e9", "\",\""] {
        for count in 0..200 / piece.len() {
            let line = format!("[[\"{}\"]]\n", piece.repeat(count));
            for start in [0, page.len() - line.len()] {
                let placed = &mut page[start..][..line.len()];
                placed.copy_from_slice(line.as_bytes());
                agreement::check(placed);

                let mut output = [0; 512];
                Encoder::new(&mut output).write(&str::from_utf8(placed).unwrap()).unwrap();
                Encoder::new(placed).write(&Value::parse(&line).unwrap()).unwrap();
                assert_eq!(placed, line.as_bytes());
            }
        }
    }
}
