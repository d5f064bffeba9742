//! The `tokio_util` codec.

use futures_util::{SinkExt, StreamExt};
use mcpline::io::tokio::Codec;
use mcpline::rpc::{FaultKind, Outgoing};
use tokio::io::AsyncWriteExt;
use tokio_util::codec::{FramedRead, FramedWrite};

#[tokio::test]
async fn any_chunking_gives_each_message_and_each_fault() {
    let long = format!(r#"{{"jsonrpc":"2.0","result":"{}","id":9}}"#, "x".repeat(500));
    let input = format!(
        "{{\"jsonrpc\":\"2.0\",\"method\":\"a\"}}\r\n\nbooting\n{long}\n{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"é\"}}"
    );
    for chunk in [1, 7, 4096] {
        let ((mut near, far), input) = (tokio::io::duplex(chunk), input.clone());
        tokio::spawn(async move { near.write_all(input.as_bytes()).await });
        let reading = tokio::spawn(FramedRead::new(far, Codec::new(200)).collect::<Vec<_>>());
        let items: Vec<_> = reading.await.unwrap().into_iter().map(Result::unwrap).collect();
        let [Ok(first), Err(noise), Err(long), Ok(last)] = &items[..] else { panic!("{items:?}") };
        assert_eq!(first.get().method().unwrap(), "a");
        assert_eq!(noise.get().text(), b"booting");
        assert_eq!(long.get().kind(), FaultKind::TooLong);
        assert_eq!(long.get().id().unwrap().as_counter(), Some(9));
        assert_eq!(last.get().method().unwrap(), "é");
    }
}

#[tokio::test]
async fn half_a_message_at_the_end_is_a_fault() {
    let mut lines = FramedRead::new(&br#"{"jsonrpc":"2.0","id":4,"res"#[..], Codec::default());
    let fault = lines.next().await.unwrap().unwrap().unwrap_err();
    assert_eq!(fault.get().kind(), FaultKind::CutOff);
    assert!(lines.next().await.is_none());
}

#[tokio::test]
async fn a_value_that_has_no_json_is_refused_and_leaves_no_bytes() {
    let mut lines = FramedWrite::new(Vec::new(), Codec::default());
    let error = lines.send(Outgoing::result(&1, &f64::NAN)).await.unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::InvalidInput);
    lines.send(Outgoing::result(&2, &true)).await.unwrap();
    assert_eq!(lines.get_ref(), b"{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":true}\n");
}
