//! Finds out which eras a server speaks, and what it lists in each.

use std::collections::HashSet;

use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};

use super::Server;
use super::catalog::{Catalog, LISTS, List, Page};
use super::era::{self, Era, UNKNOWN_METHOD};
use super::session::{Session, Step, Wait};
use super::view::{member, quoted, text};
use crate::exit::{Failure, Result};
use crate::terminal::escape;

/// Turns an endless list into a finite one.
pub const MOST_PAGES: usize = 1000;

/// The eras that the server speaks, or that of the revision which the user has `chosen`.
pub fn eras(server: &Server, chosen: Option<Revision>) -> Result<Vec<Era>> {
    let newest = [Revision::V2025_11_25, Revision::V2026_07_28];
    let (mut eras, mut complaint) = (Vec::new(), None);
    for &revision in chosen.as_ref().map_or(&newest[..], std::slice::from_ref) {
        match open(server, revision, !eras.is_empty())? {
            Ok(era) if chosen.is_some_and(|chosen| chosen != era.revision) => {
                complaint = Some(format!("it offers {} in place of {revision}", era.revision));
            }
            Ok(era) => eras.push(era),
            Err(reason) => _ = complaint.get_or_insert(reason),
        }
    }
    match complaint.filter(|_| eras.is_empty()) {
        Some(reason) => Err(Failure::Protocol(format!("no session could be opened: {reason}"))),
        None => Ok(eras),
    }
}

/// Gives the era, or else why the server does not speak it. If it `is_spare`, another is known,
/// and silence is taken for a refusal before long.
fn open(
    server: &Server,
    revision: Revision,
    is_spare: bool,
) -> Result<std::result::Result<Era, String>> {
    let mut era = Era::new(revision);
    let mut session = Session::new(server, &era, Wait::Full)?;
    let request = era.opening(revision).remove(0);
    let alarms = match is_spare {
        true => {
            session.send_unfenced(&request);
            session.await_reply(&request)?
        }
        false => session.play(&Step::of(request.clone()))?,
    };
    let reply = session.reply_to(&request).map(<[u8]>::to_vec);
    let result = reply.as_ref().and_then(|it| member(Value::parse(it).ok()?, &["result"]));
    let agreed = match revision.is_stateless() {
        // Some older servers give a result for any method.
        true => result.and_then(|it| member(it, &["supportedVersions"])).map(|_| revision),
        false => result
            .and_then(|it| text(it, &["protocolVersion"]))
            .and_then(|name| Revision::named(&name[..]).filter(|agreed| !agreed.is_stateless())),
    };
    let Some(agreed) = agreed else {
        let method = if revision.is_stateless() { Method::Discover } else { Method::Initialize };
        let status =
            session.refusal_status().map(|it| format!("HTTP status {it} ")).unwrap_or_default();
        let mut reason = match (&reply, alarms.first()) {
            (Some(reply), _) => format!("`{method}` got {status}{}", super::shown(reply)),
            (_, Some(alarm)) => format!("after `{method}`, {}", alarm.reason),
            _ => format!("`{method}` got no reply"),
        };
        let stderr =
            alarms.iter().map(|it| it.stderr.clone()).collect::<String>() + &session.take_stderr();
        super::last_lines(&stderr)
            .for_each(|line| reason += &format!("\n  {}", escape(line.as_bytes())));
        return Ok(Err(reason));
    };
    if !agreed.is_stateless() {
        session.send_unfenced(&era::notification(Method::Initialized.name(), ""));
    }
    let mut asker = Asker { era: &era, session, id: 1 };
    let (catalog, fence) = (asker.catalog()?, asker.fence()?);
    // This shows how fast the server reads. Only a child is tried, since it may die of it.
    if server.is_child() && !is_spare {
        asker.ask(fence, &format!(r#""pad":"{}""#, "a".repeat(5000)))?;
    }
    asker.session.close();
    (era.revision, era.catalog, era.fence) = (agreed, catalog, fence);
    era.description = reply.unwrap_or_default();
    Ok(Ok(era))
}

/// Makes requests, and passes over whatever goes wrong: finding that is the commands' job.
struct Asker<'s> {
    era: &'s Era,
    session: Session<'s>,
    id: u64,
}

impl Asker<'_> {
    /// Gives the request, any reply to it, and whether all was well.
    fn ask(&mut self, method: &str, members: &str) -> Result<(Vec<u8>, Option<Vec<u8>>, bool)> {
        if self.session.is_over() {
            self.session.reconnect()?;
            for line in self.era.opening(self.era.revision) {
                self.session.play(&Step::of(line))?;
            }
        }
        self.id += 1;
        let request = self.era.request(self.id, method, members);
        let mut alarms = self.session.play(&Step::of(request.clone()))?;
        alarms.extend(self.session.await_reply(&request)?);
        let reply = self.session.reply_to(&request).map(<[u8]>::to_vec);
        Ok((request, reply, alarms.is_empty()))
    }

    fn catalog(&mut self) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        LISTS.into_iter().try_for_each(|list| self.read(list, &mut catalog)).map(|()| catalog)
    }

    fn read(&mut self, list: List, catalog: &mut Catalog) -> Result {
        let (mut members, mut seen) = (String::new(), HashSet::new());
        while let (request, Some(reply), _) = self.ask(list.method.name(), &members)? {
            let page = Page { list, request, reply };
            let cursor = page.next_cursor();
            // A cursor may stand for state in the server, so only a whole page that repeats is a loop.
            let is_new = seen.insert(page.result().map(|result| result.to_string()));
            catalog.add(page);
            match cursor.filter(|_| is_new && seen.len() < MOST_PAGES) {
                Some(cursor) => members = format!(r#""cursor":{}"#, quoted(&cursor)),
                None => break,
            }
        }
        Ok(())
    }

    /// The first of a few harmless methods that gets one sound reply, twice.
    fn fence(&mut self) -> Result<&'static str> {
        for method in [self.era.fence, UNKNOWN_METHOD, Method::ListTools.name()] {
            if (0..2)
                .try_fold(true, |is_well, _| Ok::<_, Failure>(is_well && self.ask(method, "")?.2))?
            {
                return Ok(method);
            }
        }
        Ok(self.era.fence)
    }
}
