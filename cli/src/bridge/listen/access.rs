//! Who may use the endpoint.

use std::net::IpAddr;
use std::{env, fs};

use hyper::HeaderMap;
use hyper::header::{self, HeaderValue};
use mcpline::http;
use subtle::ConstantTimeEq;

use super::Options;
use super::reply::Refused;
use crate::exit::{self, Failure};
use crate::link::TOKEN_VARIABLE;

pub struct Access {
    token: Option<String>,
    hosts: Vec<String>,
    origins: Vec<String>,
}

impl Access {
    pub fn new(options: &Options, address: IpAddr) -> exit::Result<Self> {
        let token = match &options.token_file {
            Some(path) => Some(fs::read_to_string(path).map_err(|error| {
                Failure::usage(format_args!("cannot read {}: {error}", path.display()))
            })?),
            None => env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().into()),
        };
        let token = token.map(|token| token.trim().to_owned());
        match &token {
            Some(token) if token.is_empty() || !token.bytes().all(|it| it.is_ascii_graphic()) => {
                Err(Failure::usage("the token must be one word of visible ASCII"))
            }
            None if !address.to_canonical().is_loopback() => Err(Failure::usage(format_args!(
                "{address} is not loopback, so it needs a bearer token: \
                 set {TOKEN_VARIABLE}, or give --token-file"
            ))),
            _ => Ok(Self {
                token,
                hosts: options.allow_host.clone(),
                origins: options.allow_origin.clone(),
            }),
        }
    }

    /// Checks `Host` and `Origin`. `local` is the address that the client reached.
    pub fn check_sender(&self, headers: &dyn http::Headers, local: IpAddr) -> Result<(), Refused> {
        let local = match local.to_canonical() {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("[{address}]"),
        };
        let hosts: Vec<_> = self.hosts.iter().chain([&local]).map(String::as_str).collect();
        let origins: Vec<_> = self.origins.iter().map(String::as_str).collect();
        http::check_host(headers, &hosts)?;
        Ok(http::check_origin(headers, &origins)?)
    }

    pub fn check_token(&self, headers: &HeaderMap) -> Result<(), Refused> {
        let Some(token) = &self.token else { return Ok(()) };
        let credentials = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        match credentials.and_then(|credentials| credentials.split_once(' ')) {
            Some((scheme, offered))
                if scheme.eq_ignore_ascii_case("bearer")
                    && offered.trim().as_bytes().ct_eq(token.as_bytes()).into() =>
            {
                Ok(())
            }
            _ => Err(Refused::new(401, "the bearer token is missing or wrong")),
        }
    }

    /// Lets a browser show the answer to a page whose origin the user has listed.
    pub fn share_with_origin(&self, request: &HeaderMap, response: &mut HeaderMap) {
        let is_listed = |origin: &&HeaderValue| {
            self.origins.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(origin.as_bytes()))
        };
        let Some(origin) = request.get(header::ORIGIN).filter(is_listed) else { return };
        response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        for (name, value) in [
            (header::ACCESS_CONTROL_ALLOW_METHODS, super::reply::METHODS),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, http::header::SESSION_ID),
            (header::VARY, "origin"),
        ] {
            response.insert(name, HeaderValue::from_static(value));
        }
        if let Some(wanted) = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
            response.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone());
        }
    }
}
