//! What a server offers, and the memory for its optional features.

use core::ffi::{c_char, c_void};

use mcpline::json::Str;
use mcpline::server::{Server, ServerSlot, Service, Staged, Subscription};
use mcpline::{Error, Result};

use super::app::{App, Layout, Rows, mcpline_server};
use super::callbacks::mcpline_stager;
use super::entries::{mcpline_handler, mcpline_prompt, mcpline_resource, mcpline_tool};
use super::handler::run;
use crate::block::{MCPLINE_WORD, act, check, with};
use crate::pointer::{self, Checked, Extent, extent};
use crate::protocol::{capabilities, mcpline_capabilities, mcpline_revision, revision};
use crate::spill::*;
use crate::status::*;

type Offer = Service<'static, App>;

/// Changes the service where it lies.
#[inline(always)]
pub(super) unsafe fn offer(
    server: &mut Server<'static, App>,
    change: impl FnOnce(Offer, *mut Layout) -> Offer,
) -> Outcome {
    let layout = server.state().layout;
    Ok(server.replace_service(|| {
        let service = &raw mut (*layout).service;
        service.write(change(service.read(), layout));
        &*service
    })?)
}

/// The server, unless it has had input.
fn unstarted<'s>(server: &'s mut Server<'static, App>) -> Checked<&'s mut Server<'static, App>> {
    require(!server.state().has_started, MCPLINE_MISUSE).map(|()| server)
}

/// Checks memory that is about to be given to the server, before anything is written to it.
fn check_gift(server: &mut Server<'static, App>, gift: Extent) -> Checked<()> {
    let block = extent(unstarted(server)?.state().layout, size_of::<Layout>());
    let mut is_separate = pointer::separate(&[block, gift]).is_ok();
    // Firmware's memory is laid out by its linker.
    if !cfg!(feature = "small") {
        is_separate &=
            server.extents().iter().all(|&held| pointer::separate(&[held, gift]).is_ok());
    }
    require(is_separate, MCPLINE_BAD_POINTER)
}

/// Offers `count` tools. The table, and all that it points to, is kept. It may be replaced at any
/// time, but that is `MCPLINE_BUSY` while a message is being written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_tools(
    server: *mut mcpline_server,
    tools: *const mcpline_tool,
    count: usize,
) -> mcpline_status {
    with(server, |server| {
        let (table, can_change) =
            (Rows(pointer::slice(tools, count)?), !server.state().has_fixed_lists);
        offer(server, |service, layout| {
            (*layout).tools = table;
            service.foreign_tools(&(*layout).tools, can_change)
        })
    })
}

/// Offers `count` resources and templates, which are kept as tools are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_resources(
    server: *mut mcpline_server,
    resources: *const mcpline_resource,
    count: usize,
) -> mcpline_status {
    with(server, |server| {
        let (table, can_change) =
            (Rows(pointer::slice(resources, count)?), !server.state().has_fixed_lists);
        offer(server, |service, layout| {
            (*layout).resources = table;
            service.foreign_resources(&(*layout).resources, can_change)
        })
    })
}

/// Offers `count` prompts, which are kept as tools are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_prompts(
    server: *mut mcpline_server,
    prompts: *const mcpline_prompt,
    count: usize,
) -> mcpline_status {
    with(server, |server| {
        let (table, can_change) =
            (Rows(pointer::slice(prompts, count)?), !server.state().has_fixed_lists);
        offer(server, |service, layout| {
            (*layout).prompts = table;
            service.foreign_prompts(&(*layout).prompts, can_change)
        })
    })
}

/// Says that the program will never replace its tables. A server with subscriptions then offers to
/// announce changes to its resources' contents and to tools that have switches, but does not
/// declare `listChanged` for the other lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_fixed_lists(server: *mut mcpline_server) -> mcpline_status {
    with(server, |server| {
        offer(server, |service, _| service.with_fixed_lists())?;
        server.state().has_fixed_lists = true;
        Ok(())
    })
}

/// Declares capabilities that do not follow from the rest, such as those whose methods the
/// fallback handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_declare(
    server: *mut mcpline_server,
    declared: mcpline_capabilities,
) -> mcpline_status {
    with(server, |server| {
        let declared = capabilities(declared)?;
        offer(server, |service, _| service.declare(declared))
    })
}

/// Sets what `mcpline_call_context` gives, and what the listener and the stager get. It is kept,
/// and never read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_context(
    server: *mut mcpline_server,
    context: *mut c_void,
) -> mcpline_status {
    act(server, |server| server.state().context = context)
}

/// Gives the server a name for people, and tells the model how to use it. Either may be null; both
/// are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_describe(
    server: *mut mcpline_server,
    title: *const c_char,
    instructions: *const c_char,
) -> mcpline_status {
    with(server, |server| {
        let (title, text) = (pointer::text_or_empty(title)?, pointer::text_or_empty(instructions)?);
        offer(server, |service, _| service.title(title).instructions(text))
    })
}

/// Cuts lists into pages. Without this a list is one page, which takes no more memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_page_size(
    server: *mut mcpline_server,
    entries: usize,
) -> mcpline_status {
    with(server, |server| offer(server, |service, _| service.page_size(entries)))
}

/// Lets stateless clients keep the lists for `ttl_ms`, and if `is_public`, share them among users.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_cache(
    server: *mut mcpline_server,
    ttl_ms: u32,
    is_public: u32,
) -> mcpline_status {
    with(server, |server| offer(server, |service, _| service.cache(ttl_ms, is_public != 0)))
}

/// Declares that the server sends log messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_logging(server: *mut mcpline_server) -> mcpline_status {
    with(server, |server| offer(server, |service, _| service.logging()))
}

/// Suggests values for a prompt's argument or a template's variable. The handler's `args` are
/// null; its call's arguments are the `name` being completed and the `value` so far, and its
/// subject is the prompt's name or the template. It adds each suggestion as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_completions(
    server: *mut mcpline_server,
    handler: mcpline_handler,
) -> mcpline_status {
    with(server, |server| {
        require(handler.is_some(), MCPLINE_BAD_POINTER)?;
        offer(server, |service, _| {
            service.completions(|app, call| run(app, call, app.completer, core::ptr::null()))
        })?;
        server.state().completer = handler;
        Ok(())
    })
}

/// Handles the methods that nothing else does. The handler's `args` are null, and its call's
/// arguments are the `params`. It answers with `mcpline_reply_result` or `mcpline_reply_not_found`.
/// `mcpline_server_declare` tells clients of the capabilities that it serves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_fallback(
    server: *mut mcpline_server,
    handler: mcpline_handler,
) -> mcpline_status {
    with(server, |server| {
        require(handler.is_some(), MCPLINE_BAD_POINTER)?;
        offer(server, |service, _| {
            service.fallback(|app, call| run(app, call, app.fallback, core::ptr::null()))
        })?;
        server.state().fallback = handler;
        Ok(())
    })
}

/// Starts the output with a line feed, which ends whatever noise a device made while it booted.
/// Only for a serial line: a pipe must not get one.
///
/// This function, and those down to `mcpline_server_staging`, are `MCPLINE_MISUSE` after the first
/// `mcpline_feed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_serial_line(server: *mut mcpline_server) -> mcpline_status {
    check(server, |server| unstarted(server).map(Server::start_serial_line))
}

/// Speaks only the revisions from `oldest` to `newest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_revisions(
    server: *mut mcpline_server,
    oldest: mcpline_revision,
    newest: mcpline_revision,
) -> mcpline_status {
    with(server, |server| {
        require(oldest <= newest, MCPLINE_INVALID_VALUE)?;
        let (oldest, newest) = (revision(oldest)?, revision(newest)?);
        unstarted(server)?.session().set_revisions(oldest, newest);
        Ok(())
    })
}

/// Answers a line that is not JSON with an error that has no id, as JSON-RPC asks. With a peer that
/// logs what it receives, this can start an endless loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_answer_noise(
    server: *mut mcpline_server,
) -> mcpline_status {
    check(server, |server| unstarted(server).map(|server| server.session().set_answers_noise(true)))
}

/// The size of a `mcpline_server_slot`, in units of eight bytes.
pub const MCPLINE_SERVER_SLOT_UNITS: usize = 20 + MCPLINE_WORD;

/// Room for one call that is deferred, or that waits for the client's input.
#[repr(C)]
pub struct mcpline_server_slot {
    /// Private.
    pub opaque: [u64; MCPLINE_SERVER_SLOT_UNITS],
}

/// Lets as many calls wait as there are slots, up to 256. The array is kept; `size` is in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_slots(
    server: *mut mcpline_server,
    slots: *mut mcpline_server_slot,
    size: usize,
) -> mcpline_status {
    check(server, |server| {
        check_gift(server, extent(slots, size))?;
        server.set_slots(pointer::rooms(slots, size, ServerSlot::default)?);
        Ok(())
    })
}

/// Gives the slots room, in equal shares, for what a call must keep while it waits. To ask a client
/// of the `initialize` era for input, that is the call's arguments, the requests and their answers;
/// to defer the read of a template, its URI. `notes` is kept. A client may take `timeout_ms` over a
/// request for input; zero means ten minutes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_notes(
    server: *mut mcpline_server,
    notes: *mut c_void,
    size: usize,
    timeout_ms: u32,
) -> mcpline_status {
    check(server, |server| {
        check_gift(server, extent(notes, size))?;
        server.set_notes(pointer::buffer(notes.cast(), size)?);
        if timeout_ms != 0 {
            server.set_input_timeout_ms(timeout_ms);
        }
        Ok(())
    })
}

/// The size of a `mcpline_subscription`, in units of eight bytes.
pub const MCPLINE_SUBSCRIPTION_UNITS: usize = 8 + MCPLINE_WORD;

/// Room for one `resources/subscribe` or one `subscriptions/listen`.
#[repr(C)]
pub struct mcpline_subscription {
    /// Private.
    pub opaque: [u64; MCPLINE_SUBSCRIPTION_UNITS],
}

/// Lets clients hear of changes, and declares so. Each subscription keeps its URIs in an equal
/// share of `uris`. Both arrays are kept; their sizes are in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_subscriptions(
    server: *mut mcpline_server,
    subscriptions: *mut mcpline_subscription,
    size: usize,
    uris: *mut c_void,
    uris_size: usize,
) -> mcpline_status {
    check(server, |server| {
        let gifts = [extent(subscriptions, size), extent(uris, uris_size)];
        gifts.iter().try_for_each(|&gift| check_gift(server, gift))?;
        pointer::separate(&gifts)?;
        let uris = pointer::buffer(uris.cast(), uris_size)?;
        let subscriptions = pointer::rooms(subscriptions, size, || Subscription::EMPTY)?;
        server.set_subscriptions(subscriptions, uris);
        Ok(())
    })
}

/// Lets tools be switched off: a byte of `switches`, which is kept, serves eight of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_switches(
    server: *mut mcpline_server,
    switches: *mut c_void,
    size: usize,
) -> mcpline_status {
    check(server, |server| {
        check_gift(server, extent(switches, size))?;
        server.set_switches(pointer::buffer(switches.cast(), size)?);
        Ok(())
    })
}

fn stage(app: &mut App, staged: Staged<'_>) -> Result {
    let (step, bytes) = match staged {
        Staged::Begin(name) => (MCPLINE_STEP_BEGIN, name.into()),
        Staged::Data(bytes) => (MCPLINE_STEP_DATA, bytes.into()),
        Staged::Commit => (MCPLINE_STEP_COMMIT, Str::default().into()),
        _ => (MCPLINE_STEP_ABORT, Str::default().into()),
    };
    // SAFETY: C gave this function with this context.
    match app.stager.map(|stager| unsafe { stager(app.context, step, bytes) }) {
        Some(MCPLINE_OK) => Ok(()),
        _ => Err(Error::failed("the argument could not be stored")),
    }
}

/// Receives streamed arguments, however long. `stager` may run while an earlier reply streams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_staging(
    server: *mut mcpline_server,
    stager: mcpline_stager,
) -> mcpline_status {
    check(server, |server| {
        require(stager.is_some(), MCPLINE_BAD_POINTER)?;
        unstarted(server)?.set_staging(stage);
        server.state().stager = stager;
        Ok(())
    })
}
