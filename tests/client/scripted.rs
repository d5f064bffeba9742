//! A server that a test scripts, in memory and on a clock of its own, as an `embedded-io` link.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::rc::Rc;

use serde_json::Value;

/// What a script can do in answer to a message.
#[derive(Default)]
pub struct Stage {
    pub now: u64,
    /// Until then the client can read nothing.
    pub asleep_until: u64,
    pub has_exited: bool,
    pub output: VecDeque<u8>,
    pub heard: Vec<Value>,
    line: Vec<u8>,
}

impl Stage {
    pub fn say(&mut self, line: impl ToString) {
        self.output.extend(line.to_string().bytes().chain(*b"\n"));
    }
}

type Script = dyn FnMut(&Value, &mut Stage);

#[derive(Clone)]
pub struct Scripted {
    pub stage: Rc<RefCell<Stage>>,
    script: Rc<RefCell<Script>>,
    /// The most bytes that one read or write moves.
    step: usize,
}

impl Scripted {
    pub fn new(step: usize, script: impl FnMut(&Value, &mut Stage) + 'static) -> Self {
        Self { stage: Rc::default(), script: Rc::new(RefCell::new(script)), step }
    }

    /// A clock that runs only while there is nothing to read.
    pub fn clock(&self) -> impl FnMut() -> u64 + use<> {
        let link = self.clone();
        move || {
            link.stage.borrow_mut().now += if link.is_readable() { 0 } else { 5 };
            link.stage.borrow().now
        }
    }

    pub fn is_readable(&self) -> bool {
        let stage = self.stage.borrow();
        stage.now >= stage.asleep_until && (stage.has_exited || !stage.output.is_empty())
    }

    /// The server's output is a pipe: it stops reading while that is full.
    pub fn is_writable(&self) -> bool {
        self.stage.borrow().output.len() < 512
    }
}

impl embedded_io::ErrorType for Scripted {
    type Error = Infallible;
}

impl embedded_io::Read for Scripted {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        assert!(self.is_readable(), "the read would block");
        let count = buffer.len().min(self.step);
        Ok(std::io::Read::read(&mut self.stage.borrow_mut().output, &mut buffer[..count]).unwrap())
    }
}

impl embedded_io::ReadReady for Scripted {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(self.is_readable())
    }
}

impl embedded_io::Write for Scripted {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        assert!(self.is_writable(), "the write would block");
        let (stage, count) = (&mut *self.stage.borrow_mut(), bytes.len().min(self.step));
        for &byte in &bytes[..count] {
            stage.line.push(byte);
            if byte == b'\n' {
                let message: Value =
                    serde_json::from_slice(&std::mem::take(&mut stage.line)).unwrap();
                self.script.borrow_mut()(&message, stage);
                stage.heard.push(message);
            }
        }
        Ok(count)
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl embedded_io::WriteReady for Scripted {
    fn write_ready(&mut self) -> Result<bool, Infallible> {
        Ok(self.is_writable())
    }
}
