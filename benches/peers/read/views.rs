//! The jobs from Rust, through the views.

use mcpline::frame::Decoder;
use mcpline::json::{Array, Kind, Object, Str, Value, Visit};
use mcpline::rpc::Message;

use super::{Job, Tally};

/// `memory` is a line buffer, and then a scratch buffer of the same size.
pub(super) fn read<'c>(
    chunks: impl Iterator<Item = &'c [u8]>,
    job: Job,
    memory: &mut [u8],
    tally: &mut Tally,
) {
    let (line, scratch) = memory.split_at_mut(memory.len() / 2);
    let (mut decoder, mut reader) = (Decoder::new(line), Reader { scratch, tally });
    for mut chunk in chunks {
        while let Some(item) = decoder.decode(&mut chunk) {
            match (job, item.expect("a valid message")) {
                (Job::Envelope, message) => {
                    reader.tally.add(message.id().is_some().into());
                    message.method().into_iter().for_each(|method| reader.text(method));
                }
                (Job::All, message) => reader.all(message.as_value()),
                (_, Message::Request(request)) => reader.payload(request.params()),
                (_, Message::Notification(notice)) => reader.payload(notice.params()),
                (_, Message::Response(it)) => {
                    reader.payload(it.result().read().unwrap_or(Object::EMPTY))
                }
                _ => {}
            }
        }
    }
}

struct Reader<'r> {
    scratch: &'r mut [u8],
    tally: &'r mut Tally,
}

impl Reader<'_> {
    #[inline]
    fn text(&mut self, text: Str<'_>) {
        match text.as_plain() {
            Some(plain) => self.tally.text(plain),
            None => self.tally.text(text.unescape_into(self.scratch).expect("whole characters")),
        }
    }

    fn all(&mut self, value: Value<'_>) {
        for visit in value.walk() {
            match visit {
                Visit::Begin(kind) => {
                    self.tally.add(if kind == Kind::Object { b'{' } else { b'[' }.into())
                }
                Visit::Leaf(leaf) => match leaf.kind() {
                    Kind::String => self.text(leaf.read().expect("a string")),
                    Kind::Number => {
                        self.tally.add((leaf.read::<f64>().expect("a float") + 0.0).to_bits())
                    }
                    _ => self.tally.add(leaf.as_json().as_bytes()[0].into()),
                },
                Visit::End => {}
            }
        }
    }

    fn payload(&mut self, payload: Object<'_>) {
        let [name, arguments, content, tools] =
            payload.pick(["name", "arguments", "content", "tools"]);
        [name, arguments].into_iter().flatten().for_each(|value| self.all(value));
        for list in [content, tools].into_iter().flatten().flat_map(Value::read::<Array<'_>>) {
            for item in list.items().flat_map(Value::read::<Object<'_>>) {
                let members = item.pick(["text", "data", "name", "description"]);
                members.into_iter().flatten().for_each(|value| self.all(value));
            }
        }
    }
}
