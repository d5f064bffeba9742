//! A server over `embedded-io` and `embedded-io-async`. Both read through `BufRead`, so input that
//! the server cannot take yet stays in the driver's own buffer.

use crate::server::Server;

/// Moves bytes between `server` and `link` in both directions, as far as that is possible without
/// blocking. Call it on each turn of your main loop. Returns false once the input has ended.
#[cfg(feature = "embedded-io")]
pub fn poll_embedded<S, L>(server: &mut Server<'_, S>, link: &mut L) -> Result<bool, L::Error>
where
    L: embedded_io::BufRead + embedded_io::ReadReady + embedded_io::Write + embedded_io::WriteReady,
{
    let mut is_open = true;
    if link.read_ready()? {
        let input = link.fill_buf()?;
        is_open = !input.is_empty();
        let count = server.feed(input);
        link.consume(count);
        if !is_open {
            server.end_input();
        }
    }
    let pending = server.pending();
    if !pending.is_empty() && link.write_ready()? {
        let count = link.write(pending)?;
        server.sent(count);
    }
    Ok(is_open)
}

/// Runs `server` over `link` until the input has ended and every reply has been sent.
///
/// `work` is where you [`finish`](Server::finish) deferred calls. It is called on each turn of the
/// loop. When the loop has nothing to do, it waits for input or for `wake`. So `wake` must complete
/// whenever `work`, or the reader of a streamed reply, may have something new: make it a timer or a
/// signal. Whichever of `wake` and `fill_buf` does not complete first is dropped, so both must be
/// cancel-safe.
#[cfg(feature = "embedded-io-async")]
pub async fn serve_embedded_async<S, L>(
    server: &mut Server<'_, S>,
    link: &mut L,
    mut wake: impl AsyncFnMut(),
    mut work: impl FnMut(&mut Server<'_, S>),
) -> Result<(), L::Error>
where
    L: embedded_io_async::BufRead + embedded_io_async::Write,
{
    use core::future::{poll_fn, ready};
    use core::pin::pin;
    use core::task::Poll;

    async fn unless<T>(
        wanted: impl Future<Output = T>,
        other: impl Future<Output = ()>,
    ) -> Option<T> {
        let (mut wanted, mut other) = (pin!(wanted), pin!(other));
        poll_fn(|context| match wanted.as_mut().poll(context) {
            Poll::Ready(output) => Poll::Ready(Some(output)),
            Poll::Pending => other.as_mut().poll(context).map(|()| None),
        })
        .await
    }

    let mut is_open = true;
    loop {
        work(server);
        let pending = server.pending();
        let has_written = !pending.is_empty();
        if has_written {
            let count = link.write(pending).await?;
            server.sent(count);
        } else {
            link.flush().await?;
        }
        // Between writes it only looks for input, so that a cancellation can stop a stream.
        let input = match (is_open, has_written) {
            (true, true) => unless(link.fill_buf(), ready(())).await,
            (true, false) => unless(link.fill_buf(), wake()).await,
            (false, true) => continue,
            (false, false) if server.is_idle() => return Ok(()),
            (false, false) => {
                wake().await;
                continue;
            }
        };
        match input.transpose()? {
            Some([]) => {
                is_open = false;
                server.end_input();
            }
            Some(input) => {
                let count = server.feed(input);
                link.consume(count);
                if count == 0 && !has_written {
                    wake().await;
                }
            }
            None => {}
        }
    }
}
