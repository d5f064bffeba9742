use mcpline::ErrorKind;
use mcpline::frame::{Decoder, EventDecoder, EventEncoder, Plan, Site, Spill};
use mcpline::json::{self, Str};
use mcpline::rpc::{Fault, FaultKind, Message, Outgoing};

const HI: &str = r#"{"jsonrpc":"2.0","method":"hi"}"#;

fn describe(item: Result<Message<'_>, Fault<'_>>) -> String {
    match item {
        Ok(message) => message.as_value().to_string(),
        Err(fault) => format!("{:?} {:?} {:?}", fault.kind(), fault.shape(), fault.id()),
    }
}

#[derive(Debug, Default, PartialEq)]
struct Outcome {
    items: Vec<String>,
    id: Option<Option<String>>,
    retry: Option<u32>,
}

/// Decodes `stream` in chunks of every size, which must all agree.
fn decode(stream: &str) -> Outcome {
    let in_chunks_of = |size: usize| {
        let (mut data, mut ids) = ([0; 128], [0; 16]);
        let mut decoder = EventDecoder::new(&mut data, &mut ids);
        let mut items = Vec::new();
        for mut chunk in stream.as_bytes().chunks(size) {
            while let Some(item) = decoder.decode(&mut chunk) {
                items.push(describe(item));
            }
        }
        items.extend(decoder.finish().map(Err).map(describe));
        let id = decoder.last_event_id().ok().map(|id| id.map(String::from));
        Outcome { items, id, retry: decoder.retry_ms() }
    };
    let whole = in_chunks_of(usize::MAX);
    (1..stream.len()).for_each(|size| assert_eq!(in_chunks_of(size), whole, "chunks of {size}"));
    whole
}

#[test]
fn every_kind_of_line_break_ends_a_line() {
    for end in ["\n", "\r", "\r\n"] {
        let stream = format!("\u{FEFF}data: {HI}{end}{end}event: message{end}data:{HI}{end}{end}");
        assert_eq!(decode(&stream).items, [HI, HI]);
    }
}

#[test]
fn comments_empty_data_and_other_types_give_nothing() {
    let stream = format!(
        ": hello\n\ndata\n\ndata:\ndata: \n\ndatum: 1\ndatadatadata: 1\n\n\
         event: endpoint\ndata: /x\n\ndata: {HI}\nevent: messages\n\n:data: 1\ndata: {HI}\n\n"
    );
    assert_eq!(decode(&stream).items, [HI]);
}

#[test]
fn data_may_span_lines_but_not_within_a_token() {
    let items = decode("data: {\"jsonrpc\":\"2.0\",\n: note\ndata: \"method\":\"hi\"}\n\n").items;
    assert_eq!(items, ["{\"jsonrpc\":\"2.0\",\r\"method\":\"hi\"}"]);
    for broken in ["\"method\":\"h\ndata: i\"}", "\"method\":\"hi\",\"id\":1\ndata:2}"] {
        let items =
            decode(&format!("data: {{\"jsonrpc\":\"2.0\",{broken}\n\ndata: {HI}\n\n")).items;
        assert!(items[0].starts_with("InvalidJson") && items[1] == HI, "{items:?}");
    }
}

#[test]
fn bad_data_gives_the_fault_that_a_line_would() {
    let long = format!(r#"{{"jsonrpc":"2.0","result":"{}","id":9}}"#, "x".repeat(200));
    for line in ["hello", "[1]", r#"{"id":4,"method":"x"}"#, r#"{"id":4,"result":{]"#, &long] {
        let mut buffer = [0; 128];
        let text = format!("{line}\n");
        let expected = describe(Decoder::new(&mut buffer).decode(&mut text.as_bytes()).unwrap());
        assert_eq!(decode(&format!("data: {line}\n\n")).items, [expected]);
    }
}

#[test]
fn an_id_counts_only_once_its_event_has_ended() {
    let outcome = decode(&format!("id: 1\ndata:\n\ndata: {HI}\n\nid: 2\ndata: {HI}\n"));
    assert_eq!(outcome.items, [HI, "CutOff Other None"]);
    assert_eq!(outcome.id, Some(Some("1".into())));
    assert_eq!(decode("id: 1\n\nid\n\n").id, Some(None));
}

#[test]
fn an_id_that_cannot_go_back_in_a_header_is_an_error() {
    assert_eq!(decode("id: 12345678\n\n").id, Some(Some("12345678".into())));
    for id in ["123456789", "a\0b", "\x1b[m", "é"] {
        assert_eq!(decode(&format!("id: 1\n\nid: {id}\n\n")).id, None);
        assert_eq!(decode(&format!("id: {id}\n\nid: 2\n\n")).id, Some(Some("2".into())));
    }
}

#[test]
fn retry_takes_digits_alone() {
    assert_eq!(decode("retry: 500\nretry: 5s\nretry:\nretry: -1\n").retry, Some(500));
    assert_eq!(decode("retry: 99999999999999\n").retry, Some(u32::MAX));
    assert_eq!(decode("retry: 12").retry, None);
}

#[test]
fn a_finished_decoder_reads_the_resumed_stream() {
    let (mut data, mut ids) = ([0; 128], [0; 16]);
    let mut decoder = EventDecoder::new(&mut data, &mut ids);
    assert!(decoder.decode(&mut &b"id: 1\n\nid: 2\ndata: {\"id\":1"[..]).is_none());
    let fault = decoder.finish().unwrap();
    assert_eq!((fault.kind(), fault.id()), (FaultKind::CutOff, None));
    let resumed = format!("data: {HI}\n\n");
    assert_eq!(describe(decoder.decode(&mut resumed.as_bytes()).unwrap()), HI);
    assert_eq!(decoder.last_event_id(), Ok(Some("1")));
    assert!(decoder.finish().is_none());
}

#[test]
fn a_copy_has_the_data_of_an_event_that_is_too_long_to_decode() {
    let (mut buffer, mut copy) = ([0; 4], Vec::new());
    let mut decoder = EventDecoder::new(&mut buffer, &mut []);
    let mut chunk = &b"event: x\ndata: 0\n\nid: 1\ndata: [1,\r\ndata:2]\n\n"[..];
    let item = decoder.decode_and_copy(&mut chunk, &mut |part| copy.extend(part));
    assert_eq!(item.unwrap().unwrap_err().kind(), FaultKind::TooLong);
    assert_eq!(String::from_utf8(copy).unwrap(), "0\n[1,\r2]\n");
}

#[derive(Default)]
struct Collector {
    length: usize,
    verdicts: Vec<bool>,
}

impl Spill for Collector {
    fn plan(&mut self, _: &Site<'_>) -> Plan {
        Plan::TEXT
    }
    fn begin(&mut self, _: &Site<'_>) {}
    fn fragment(&mut self, bytes: &[u8]) {
        self.length += bytes.len();
    }
    fn end(&mut self, _: mcpline::Result) {}
    fn settle(&mut self, is_valid: bool) {
        self.verdicts.push(is_valid);
    }
}

#[test]
fn a_spill_commits_only_with_a_whole_message_event() {
    let data = format!(r#"data: {{"jsonrpc":"2.0","id":1,"result":["{}"]}}"#, "x".repeat(1000));
    let stream = format!("{data}\nevent: other\n\n{data}\n\n{data}\n");
    let (mut buffer, mut spill) = ([0; 128], Collector::default());
    let mut decoder = EventDecoder::new(&mut buffer, &mut []);
    let mut chunk = stream.as_bytes();
    assert!(decoder.decode_with(&mut chunk, &mut spill).unwrap().is_ok());
    assert!(decoder.decode_with(&mut chunk, &mut spill).is_none());
    assert!(decoder.finish_with(&mut spill).is_some());
    assert_eq!((spill.length, spill.verdicts), (3000, vec![false, true, false]));
}

#[test]
fn neither_a_message_nor_an_id_can_break_out_of_its_event() {
    let mut buffer = [0; 128];
    let mut events = EventEncoder::new(&mut buffer);
    let message = Outgoing::notification("a\n\nid: 9\r");
    for id in ["1\ndata: x", "1\r", "\0", " 1"] {
        assert_eq!(events.write(Some(id), &message).unwrap_err().kind(), ErrorKind::InvalidValue);
        assert_eq!(events.relay(Some(id), b"1\n").unwrap_err().kind(), ErrorKind::InvalidValue);
    }
    events.prime("0", Some(250)).unwrap();
    events.keep_alive().unwrap();
    events.write(Some("1"), &message).unwrap();
    assert_eq!(events.relay(None, b"x\r\rid: 9\nnext"), Ok(9));
    let outcome = decode(str::from_utf8(events.pending()).unwrap());
    assert_eq!((outcome.items.len(), outcome.retry), (2, Some(250)));
    assert_eq!(outcome.id, Some(Some("1".into())));
}

#[test]
fn what_does_not_fit_changes_nothing() {
    let mut buffer = [0; 48];
    let mut events = EventEncoder::new(&mut buffer);
    let long = json::from_fn(|json| _ = json.value(Str::new(&"x".repeat(48))));
    assert_eq!(events.write(None, &long).unwrap_err().needed(), Some(58));
    events.write(None, &Outgoing::notification("hi")).unwrap();
    let again = events.write(None, &Outgoing::notification("hi"));
    assert_eq!(again.unwrap_err().kind(), ErrorKind::Busy);
    assert_eq!(events.pending(), format!("data: {HI}\n\n").as_bytes());
}

#[test]
fn lines_of_any_length_are_relayed_through_a_short_buffer() {
    let lines = format!("\n{HI}\n{HI}\n");
    for size in 12..64 {
        let (mut buffer, mut wire) = (vec![0; size], Vec::new());
        let mut events = EventEncoder::new(&mut buffer);
        let mut rest = lines.as_bytes();
        while !rest.is_empty() || !events.pending().is_empty() {
            match events.relay(Some("7"), rest) {
                Ok(count) => rest = &rest[count..],
                Err(error) => assert_eq!(error.kind(), ErrorKind::Busy),
            }
            wire.extend(events.pending().iter().take(5));
            events.sent(5);
        }
        assert_eq!(String::from_utf8(wire).unwrap(), format!("id: 7\ndata: {HI}\n\n").repeat(2));
    }
}
