//! Each vector back end against the plain loop.

use mcpline::unstable::Backend;

use crate::support::decode_chunks;

pub fn check(input: &[u8]) {
    let mut rng = super::settings(input);
    // A copy of its exact size, so that a sanitizer sees a load past either end.
    let wrappings: [(&[u8], &[u8]); 3] = [(b"", b""), (b"[[\"", b"\"]]\n"), (b"[[", b"]]\n")];
    let (before, after) = wrappings[rng.usize(..3)];
    let input: Box<[u8]> = [&[b' '; 64][..rng.usize(..64)], before, input, after].concat().into();
    let (first, second) = input.split_at(rng.usize(..=input.len()));
    let (first, second): (Box<[u8]>, Box<[u8]>) = (first.into(), second.into());

    let plain = Backend::available().next().unwrap();
    let expected = decode_chunks(&[&input], input.len(), Some(plain));
    assert_eq!(decode_chunks(&[&input], 13 * input.len(), None), expected);
    for backend in Backend::available().skip(1) {
        for chunks in [&[&*input][..], &[&first, &second]] {
            assert_eq!(
                decode_chunks(chunks, 13 * input.len(), Some(backend)),
                expected,
                "{backend:?}"
            );
        }
        if let Some(end) = backend.indexed_length(&input, &mut vec![0; 12 * input.len()]) {
            serde_json::from_slice::<&serde_json::value::RawValue>(&input[..end]).unwrap();
            if let rest @ [b'[' | b'{', ..] = input.trim_ascii_start() {
                assert_eq!(
                    input.len() - rest.len() + backend.container_end(rest),
                    end,
                    "{backend:?}"
                );
            }
        }
        let at = first.len();
        assert_eq!(backend.verbatim(&input, at), plain.verbatim(&input, at), "{backend:?}");
    }
}
