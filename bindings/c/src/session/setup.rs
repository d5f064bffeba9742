//! Making a session, and its settings.

use core::ffi::{c_char, c_void};

use mcpline::frame::Decoder;
use mcpline::json::Object;
use mcpline::session::{ServerInfo, ServerSession, ServerSlot};

use super::outbox::Outbox;
use super::{Layout, State, mcpline_session};
use crate::block::{self, check, with};
use crate::pointer::{self, Checked, extent};
use crate::protocol::{self, mcpline_capabilities, mcpline_revision, revision};
use crate::server::mcpline_server_slot;
use crate::span::mcpline_json;
use crate::status::*;

/// Initialises a session that declares `capabilities` and speaks every revision. `size` is
/// `sizeof *session`. `name`, `version` and both buffers are kept.
///
/// `line` must hold the longest request. `output` must hold the longest reply, which is the result,
/// the request's id and 58 bytes. The session's own reply to `server/discover` takes about 300
/// bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_init(
    session: *mut mcpline_session,
    size: usize,
    name: *const c_char,
    version: *const c_char,
    capabilities: mcpline_capabilities,
    line: *mut c_void,
    line_size: usize,
    output: *mut c_void,
    output_size: usize,
) -> mcpline_status {
    let init = || {
        block::vacancy::<_, Layout>(session, size)?;
        let line_extent = extent(line, line_size);
        pointer::separate(&[extent(session, size), line_extent, extent(output, output_size)])?;
        let info = ServerInfo::new(pointer::text(name)?, pointer::text(version)?)
            .declare(protocol::capabilities(capabilities)?);
        let state = State {
            session: ServerSession::new(&mut []),
            info,
            decoder: Decoder::new(pointer::buffer(line.cast(), line_size)?),
            line: line_extent,
            outbox: Outbox::new(pointer::buffer(output.cast(), output_size)?),
            revisions: None,
            has_slots: false,
            has_started: false,
            is_judged: true,
            received: None,
            batch: None,
            request: None,
        };
        block::occupy(session, state)
    };
    init().err().unwrap_or(MCPLINE_OK)
}

/// Sets the server's `title`, a name for people, and its `instructions`, which tell the model how
/// to use it. Either may be null. Both are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_describe(
    session: *mut mcpline_session,
    title: *const c_char,
    instructions: *const c_char,
) -> mcpline_status {
    check(session, |state| {
        let (title, text) = (pointer::text_or_empty(title)?, pointer::text_or_empty(instructions)?);
        state.info = state.info.title(title).instructions(text);
        Ok(())
    })
}

/// Declares the JSON object `extensions` as the capability of that name. Its text is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_extensions(
    session: *mut mcpline_session,
    extensions: mcpline_json,
) -> mcpline_status {
    with(session, |state| {
        let object = extensions.read()?.read::<Object<'_>>()?;
        let kept = &raw mut (*block::locate(session)?.cast::<Layout>().as_ptr()).extensions;
        // The reference to the old value is given up before that is overwritten.
        state.info = state.info.extensions(&Object::EMPTY);
        kept.write(object.as_value());
        state.info = state.info.extensions(&*kept);
        Ok(())
    })
}

fn unstarted(state: &mut State) -> Checked<&mut ServerSession<'static>> {
    require(!state.has_started, MCPLINE_MISUSE).map(|()| &mut state.session)
}

/// Gives the session an array of slots, one for each request that may be deferred at the same time;
/// 256 at most. `size` is `sizeof` the array, which is kept. After the first input it returns
/// `MCPLINE_MISUSE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_slots(
    session: *mut mcpline_session,
    slots: *mut mcpline_server_slot,
    size: usize,
) -> mcpline_status {
    check(session, |state| {
        let block = extent(session, size_of::<Layout>());
        pointer::separate(&[block, state.line, state.outbox.extent(), extent(slots, size)])?;
        let revisions = state.revisions;
        let inner = unstarted(state)?;
        *inner = ServerSession::new(pointer::rooms(slots, size, ServerSlot::default)?);
        revisions.inspect(|&(oldest, newest)| inner.set_revisions(oldest, newest));
        state.has_slots = true;
        Ok(())
    })
}

/// Makes the session speak only the revisions from `oldest` to `newest`. After the first input it
/// returns `MCPLINE_MISUSE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_session_revisions(
    session: *mut mcpline_session,
    oldest: mcpline_revision,
    newest: mcpline_revision,
) -> mcpline_status {
    check(session, |state| {
        require(oldest <= newest, MCPLINE_INVALID_VALUE)?;
        let (oldest, newest) = (revision(oldest)?, revision(newest)?);
        unstarted(state)?.set_revisions(oldest, newest);
        state.revisions = Some((oldest, newest));
        Ok(())
    })
}
