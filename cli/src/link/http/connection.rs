//! Sends one HTTP request to the server's origin, and to no other.
//!
//! Each request has a connection of its own: closing it then cancels that request alone, and none
//! is ever lost on a connection that the server had already given up.

use std::cell::Cell;
use std::str::FromStr;
use std::time::Duration;
use std::{fmt, fs, io};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::{HeaderMap, Method, Request, Response, Uri};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::{task, time};
use tokio_rustls::TlsConnector;

use super::tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;

/// An `http` or `https` URL.
#[derive(Clone, Debug)]
pub struct Url(Uri);

impl FromStr for Url {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let uri = text
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let url = Self(uri.ok_or("expected a URL such as https://example.com/mcp")?);
        match url.authority().strip_prefix(url.0.host().unwrap_or_default()) {
            _ if url.authority().contains('@') => Err("give credentials with --header"),
            Some(port) if !port.is_empty() && url.0.port().is_none() => {
                Err("the port is not valid")
            }
            _ => Ok(url),
        }
    }
}

impl Url {
    fn is_secure(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    fn authority(&self) -> &str {
        self.0.authority().map_or("", |authority| authority.as_str())
    }

    fn origin(&self) -> (bool, String, u16) {
        let host = self.0.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
        (
            self.is_secure(),
            host,
            self.0.port_u16().unwrap_or(if self.is_secure() { 443 } else { 80 }),
        )
    }

    fn target(&self) -> String {
        self.0.query().map_or(self.0.path().into(), |query| format!("{}?{query}", self.0.path()))
    }

    /// The target that `location` names as seen from `target` (RFC 3986, 5.2), if it is of this origin.
    fn resolve(&self, target: &str, location: &str) -> Option<String> {
        let location = location.split('#').next()?;
        let path = target.split('?').next()?;
        let joined =
            if location.split(['/', '?']).next()?.contains(':') || location.starts_with("//") {
                let scheme = self.0.scheme_str().filter(|_| location.starts_with("//"));
                let url = scheme.map_or(location.into(), |scheme| format!("{scheme}:{location}"));
                url.parse::<Self>().ok().filter(|url| url.origin() == self.origin())?.target()
            } else {
                match location.chars().next() {
                    None => target.into(),
                    Some('/') => location.into(),
                    Some('?') => format!("{path}{location}"),
                    Some(_) => format!("{}/{location}", path.rsplit_once('/')?.0),
                }
            };
        let (path, query) = joined.split_at(joined.find('?').unwrap_or(joined.len()));
        let mut segments = Vec::new();
        for segment in path.split('/').skip(1) {
            match segment {
                "." => {}
                ".." => _ = segments.pop(),
                _ => segments.push(segment),
            }
        }
        segments.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
        Some(format!("/{}{query}", segments.join("/")))
    }
}

/// Without the query, which may hold a key.
impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = self.0.scheme_str().unwrap_or_default();
        write!(formatter, "{scheme}://{}{}", self.authority(), self.0.path())
    }
}

/// `Name: value`, or `@FILE` with one such header on each line.
#[derive(Clone, Debug)]
pub struct Headers(Vec<(HeaderName, HeaderValue)>);

impl FromStr for Headers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |line: &str| {
            let (name, value) = line.split_once(':')?;
            Some((name.parse().ok()?, value.trim_matches([' ', '\t']).parse().ok()?))
        };
        let headers = match text.strip_prefix('@') {
            Some(path) => {
                let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
                text.lines().filter(|line| !line.is_empty()).map(parse).collect()
            }
            None => parse(text).map(|header| vec![header]),
        };
        headers.map(Self).ok_or("expected `Name: value`, with no control characters".into())
    }
}

type Connection = SendRequest<Full<Bytes>>;

pub struct Connector {
    url: Url,
    /// What every request carries.
    headers: HeaderMap,
    tls: Option<TlsConnector>,
    /// The connection that showed the server to be there, for the first request.
    first: Cell<Option<Connection>>,
}

impl Connector {
    pub async fn open(url: Url, given: &[Headers]) -> io::Result<Self> {
        let mut headers: HeaderMap = given.iter().flat_map(|it| it.0.clone()).collect();
        let agent = HeaderValue::from_static(concat!("mcpline/", env!("CARGO_PKG_VERSION")));
        headers.entry(header::USER_AGENT).or_insert(agent);
        // Without this header a server may choose any coding.
        headers.entry(header::ACCEPT_ENCODING).or_insert(HeaderValue::from_static("identity"));
        headers.entry(header::HOST).or_insert(url.authority().parse().map_err(io::Error::other)?);
        let tls = url.is_secure().then(tls::connector).transpose()?;
        let connector = Self { url, headers, tls, first: Cell::new(None) };
        connector.first.set(Some(connector.connect().await?));
        Ok(connector)
    }

    /// Follows redirects that keep the method and the origin. Any other is the answer.
    pub async fn send(
        &self,
        method: Method,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> io::Result<Response<Incoming>> {
        for name in
            self.headers.keys().filter(|name| !headers.contains_key(*name)).collect::<Vec<_>>()
        {
            self.headers.get_all(name).iter().for_each(|it| _ = headers.append(name, it.clone()));
        }
        let mut target = self.url.target();
        for _ in 0..=MAX_REDIRECTS {
            let request =
                Request::builder().method(&method).uri(&target).body(Full::new(body.clone()));
            let mut request = request.map_err(io::Error::other)?;
            request.headers_mut().clone_from(&headers);
            let mut connection = match self.first.take().filter(|it| !it.is_closed()) {
                Some(connection) => connection,
                None => self.connect().await?,
            };
            let response = connection.send_request(request).await.map_err(io::Error::other)?;
            match self.redirection(&target, &response) {
                Some(next) => target = next,
                None => return Ok(response),
            }
        }
        Err(io::Error::other("too many redirects"))
    }

    fn redirection(&self, target: &str, response: &Response<Incoming>) -> Option<String> {
        let location = response.headers().get(header::LOCATION)?.to_str().ok();
        let location = location.filter(|_| matches!(response.status().as_u16(), 307 | 308))?;
        self.url.resolve(target, location)
    }

    async fn connect(&self) -> io::Result<Connection> {
        let (_, host, port) = self.url.origin();
        let connecting = async {
            let socket = TcpStream::connect((host.as_str(), port)).await?;
            socket.set_nodelay(true)?;
            let Some(connector) = &self.tls else { return speak_http(socket).await };
            let name = host.clone().try_into().map_err(io::Error::other)?;
            let secured = connector.connect(name, socket).await;
            speak_http(secured.map_err(|error| tls::explain(error, &host))?).await
        };
        time::timeout(CONNECT_TIMEOUT, connecting).await?
    }
}

async fn speak_http(
    socket: impl AsyncRead + AsyncWrite + Unpin + 'static,
) -> io::Result<Connection> {
    let (sender, connection) =
        http1::handshake(TokioIo::new(socket)).await.map_err(io::Error::other)?;
    task::spawn_local(connection);
    Ok(sender)
}

#[cfg(test)]
mod tests {
    use super::Url;

    #[test]
    fn a_location_is_resolved_within_the_origin_and_nowhere_else() {
        let url: Url = "http://a/b/c/d?q".parse().unwrap();
        for (location, expected) in [
            ("g", Some("/b/c/g")),
            ("./g/?y#s", Some("/b/c/g/?y")),
            ("?y", Some("/b/c/d?y")),
            ("..", Some("/b/")),
            ("../../../g", Some("/g")),
            ("/g?to=http://x", Some("/g?to=http://x")),
            ("//a/g", Some("/g")),
            ("http://A:80/g", Some("/g")),
            ("//other/g", None),
            ("https://a/g", None),
            ("mailto:a", None),
        ] {
            assert_eq!(url.resolve(&url.target(), location).as_deref(), expected, "{location}");
        }
    }
}
