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

/// Sets the server's tools to a table of `count` entries. The table, and all that it points to, is
/// kept. You can replace it at any time, but this returns `MCPLINE_BUSY` while a message is being
/// written.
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

/// Sets the server's resources and resource templates to a table of `count` entries. The table is
/// kept and can be replaced, as for `mcpline_server_tools`.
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

/// Sets the server's prompts to a table of `count` entries. The table is kept and can be replaced,
/// as for `mcpline_server_tools`.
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

/// Promises that you will never replace the server's tables. Without this, a server with
/// subscriptions declares `listChanged` for every list. With it, the server declares that only for
/// tools that have switches; it can still announce changes to a resource's contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_fixed_lists(server: *mut mcpline_server) -> mcpline_status {
    with(server, |server| {
        offer(server, |service, _| service.with_fixed_lists())?;
        server.state().has_fixed_lists = true;
        Ok(())
    })
}

/// Declares more capabilities than those that follow from the server's set-up. Use it for methods
/// that you handle with `mcpline_server_fallback`.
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

/// Sets the pointer that `mcpline_call_context` returns, and that the listener and the stager get.
/// The library keeps it, and never reads through it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_context(
    server: *mut mcpline_server,
    context: *mut c_void,
) -> mcpline_status {
    act(server, |server| server.state().context = context)
}

/// Sets the server's `title`, a name for people, and its `instructions`, which tell the model how
/// to use it. Either may be null. Both are kept.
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

/// Splits the lists of tools, resources and prompts into pages of `entries` each. By default a list
/// is one page, which needs no more memory than several.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_page_size(
    server: *mut mcpline_server,
    entries: usize,
) -> mcpline_status {
    with(server, |server| offer(server, |service, _| service.page_size(entries)))
}

/// Lets stateless clients cache the lists for `ttl_ms`. If `is_public` is not zero, they may share
/// the cache among users.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_cache(
    server: *mut mcpline_server,
    ttl_ms: u32,
    is_public: u32,
) -> mcpline_status {
    with(server, |server| offer(server, |service, _| service.cache(ttl_ms, is_public != 0)))
}

/// Declares the `logging` capability, which `mcpline_server_log` and `mcpline_call_log` need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_logging(server: *mut mcpline_server) -> mcpline_status {
    with(server, |server| offer(server, |service, _| service.logging()))
}

/// Sets the handler for `completion/complete`, which suggests values for a prompt's argument or a
/// template's variable. Its `args` is null. `mcpline_call_arguments` gives the `name` being
/// completed and the `value` so far, and `mcpline_call_subject` gives the prompt's name or the
/// template. It adds each suggestion with `mcpline_reply_text`.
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

/// Sets the handler for every method that the server does not handle itself. Its `args` is null.
/// `mcpline_call_request` gives the method, and `mcpline_call_arguments` the `params`. It answers
/// with `mcpline_reply_result` or `mcpline_reply_not_found`. Declare the capabilities that it
/// serves with `mcpline_server_declare`.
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

/// Starts the output with a line feed, so that noise from a device's boot does not spoil the first
/// message. Use it on a serial line, and never on a pipe.
///
/// Call this function, and each one from here to `mcpline_server_staging`, before the server gets
/// any input. After that they return `MCPLINE_MISUSE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_serial_line(server: *mut mcpline_server) -> mcpline_status {
    check(server, |server| unstarted(server).map(Server::start_serial_line))
}

/// Makes the server speak only the revisions from `oldest` to `newest`. By default it speaks all.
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

/// Makes the server answer a line that is not JSON with an error that has no id, as JSON-RPC asks.
/// By default it stays silent, because a peer that logs what it receives would start an endless
/// loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_server_answer_noise(
    server: *mut mcpline_server,
) -> mcpline_status {
    check(server, |server| unstarted(server).map(|server| server.session().set_answers_noise(true)))
}

/// The size of a `mcpline_server_slot`, in units of eight bytes.
pub const MCPLINE_SERVER_SLOT_UNITS: usize = 20 + MCPLINE_WORD;

/// A slot: the memory for one call that is deferred, or that waits for the client's input.
#[repr(C)]
pub struct mcpline_server_slot {
    /// Private.
    pub opaque: [u64; MCPLINE_SERVER_SLOT_UNITS],
}

/// Gives the server an array of slots, one for each call that may be deferred, or wait for the
/// client's input, at the same time; 256 at most. `size` is `sizeof` the array, which is kept.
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

/// Gives the server memory for what a call must store while it waits in a slot. `notes` is kept,
/// and each slot gets `size` divided by the number of slots. Only two kinds of call need it.
///
/// A call that uses `mcpline_ask`, from a client that opened with `initialize`, stores its own
/// request plus 50 bytes, and any text that it remembers. For each ask it also stores the
/// parameters, the answer, twice the key, and 55 bytes. A deferred read of a resource template
/// stores its URI.
///
/// `timeout_ms` is how long a client may take to answer an ask; zero means ten minutes.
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

/// The memory for one open `resources/subscribe` or `subscriptions/listen`.
#[repr(C)]
pub struct mcpline_subscription {
    /// Private.
    pub opaque: [u64; MCPLINE_SUBSCRIPTION_UNITS],
}

/// Lets clients subscribe to changes, and declares that capability. `subscriptions` has one entry
/// for each `resources/subscribe` or `subscriptions/listen` that may be open at the same time.
/// `uris` is divided equally among those entries, and each URI takes its length plus 3 bytes of its
/// entry's part. Both sizes are in bytes, and both arrays are kept.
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

/// Gives the server memory to record which tools are hidden by `MCPLINE_CHANGE_DISABLE_TOOL`: one
/// byte for every eight tools. `switches` is kept.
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

/// Sets the function that receives streamed arguments. It may be called while an earlier reply is
/// still being streamed.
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
