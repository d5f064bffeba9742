//! `mcpline corpus`: writes seeds and a dictionary for a fuzzer that works on bytes.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use arbitrary::Unstructured;
use fastrand::Rng;
use mcpline::arbitrary::{Generator, Line};
use mcpline::mcp::{Revision, check_shape};
use mcpline::rpc::Message;

use crate::exit::{Failure, Result};
use crate::link::Target;
use crate::probe::permit::Choice;
use crate::probe::{self, Server};
use crate::{revision, terminal};

/// Fuzzers do best with small seeds, and this is libFuzzer's usual limit.
const LONGEST: usize = 4096;

#[derive(Debug, clap::Args)]
#[command(mut_group("target", |group| group.required(false)))]
#[command(after_help = "If a server is named, the seeds call what it lists. No tool is called.")]
pub struct Arguments {
    /// Where to write valid/, flawed/ and mcp.dict
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// How many seeds of each kind to write
    #[arg(long, value_name = "N", default_value = "200", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    count: u16,

    /// Whose messages the seeds hold: `client` to test a server, `server` to test a client
    #[arg(long, value_name = "SIDE", value_enum, default_value = "client")]
    from: Side,

    /// Put one message in each seed, for a parser that takes no conversation
    #[arg(long)]
    single: bool,

    /// Another number gives other seeds
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,

    /// Use only this revision
    #[arg(long, value_name = "R", value_parser = revision::parser())]
    revision: Option<Revision>,

    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Side {
    Client,
    Server,
    Both,
}

pub fn run(arguments: Arguments) -> Result {
    let (mut generator, mut revisions) = (Generator::new(), Revision::ALL.to_vec());
    if arguments.target.is_given() {
        let (server, eras) =
            Server::survey(&arguments.target, arguments.revision, probe::TIMEOUT, &Choice::all())?;
        generator = server.generator(&eras[0]);
        revisions.retain(|it| {
            eras.iter()
                .any(|era| era.revision.is_stateless() == it.is_stateless() && *it <= era.revision)
        });
    }
    revisions.retain(|it| arguments.revision.is_none_or(|chosen| chosen == *it));
    let generator = generator.with_edges();
    let write = || {
        arguments.write_seeds("valid", &generator, &revisions, false)?;
        arguments.write_seeds("flawed", &generator.clone().with_flaws(), &revisions, true)?;
        fs::write(arguments.folder.join("mcp.dict"), generator.dictionary())
    };
    let folder = arguments.folder.display();
    write().map_err(|error| Failure::usage(format_args!("cannot write in {folder}: {error}")))?;
    let (mut output, count) = (terminal::stdout(), arguments.count);
    writeln!(
        output,
        "wrote {count} seeds each to {folder}/valid and {folder}/flawed, and {folder}/mcp.dict"
    )?;
    Ok(output.flush()?)
}

impl Arguments {
    fn write_seeds(
        &self,
        name: &str,
        generator: &Generator,
        revisions: &[Revision],
        are_flawed: bool,
    ) -> io::Result<()> {
        let folder = self.folder.join(name);
        fs::create_dir_all(&folder)?;
        let (mut rng, mut written) = (Rng::with_seed(self.seed), HashSet::new());
        while written.len() < self.count.into() {
            let revision = revisions[written.len() % revisions.len()];
            let lines = self.lines(generator, revision, &mut rng).map_err(io::Error::other)?;
            let bytes: Vec<_> = lines.iter().flat_map(Line::as_bytes).copied().collect();
            // A line that was spoilt may still be valid, and then belongs in neither folder.
            let is_wanted =
                lines.iter().any(is_invalid) == are_flawed && (1..=LONGEST).contains(&bytes.len());
            if is_wanted && !written.contains(&bytes) {
                fs::write(folder.join(format!("{revision}-{:04}.ndjson", written.len())), &bytes)?;
                written.insert(bytes);
            }
        }
        Ok(())
    }

    fn lines(
        &self,
        generator: &Generator,
        revision: Revision,
        rng: &mut Rng,
    ) -> arbitrary::Result<Vec<Line>> {
        let noise: Vec<_> = (0..rng.usize(20..400)).map(|_| rng.u8(..)).collect();
        let conversation = generator.conversation(&mut Unstructured::new(&noise), revision)?;
        let is_wanted = |line: &&Line| {
            self.from == Side::Both || line.is_from_client() == (self.from == Side::Client)
        };
        let lines: Vec<_> = conversation.lines().iter().filter(is_wanted).cloned().collect();
        Ok(if self.single { Vec::from_iter(rng.choice(lines)) } else { lines })
    }
}

fn is_invalid(line: &Line) -> bool {
    let is_shapely = |message| check_shape(line.revision(), &message, Some(line.method())).is_ok();
    !Message::parse(line.as_bytes()).is_ok_and(is_shapely)
}
