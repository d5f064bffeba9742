//! Whom the client trusts, and why it has refused a certificate.

use std::io;
use std::sync::Arc;

use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::{self, CertificateError, ClientConfig, RootCertStore, crypto};

/// Trusts the system's certificates, or those that `SSL_CERT_FILE` or `SSL_CERT_DIR` names.
pub fn connector() -> io::Result<TlsConnector> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if roots.is_empty() {
        return Err(io::Error::other("no trusted certificates were found; set SSL_CERT_FILE"));
    }
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    let builder = ClientConfig::builder_with_provider(crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
    let mut config = builder.with_root_certificates(roots).with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}

/// Puts a failed handshake with `host` into words.
pub fn explain(error: io::Error, host: &str) -> io::Error {
    use CertificateError::*;
    const TRUST: &str = "to trust its authority, name that one's certificate in SSL_CERT_FILE";
    let cause = match error.get_ref().and_then(|it| it.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(cause)) => cause,
        Some(rustls::Error::InvalidMessage(_)) => {
            return io::Error::other(
                "the server does not speak TLS; should the URL start with http://?",
            );
        }
        _ => return error,
    };
    let words = match cause {
        UnknownIssuer => format!("is not signed by a trusted authority; {TRUST}"),
        BadSignature => format!("has a signature that no trusted authority made; {TRUST}"),
        Expired | ExpiredContext { .. } => {
            "has expired, unless this computer's clock is wrong".into()
        }
        NotValidYet | NotValidYetContext { .. } => {
            "is not valid yet, unless this computer's clock is wrong".into()
        }
        NotValidForName | NotValidForNameContext { .. } => {
            format!("is for another name than {host}")
        }
        Revoked => "has been revoked".into(),
        InvalidPurpose | InvalidPurposeContext { .. } => "is not meant for a server".into(),
        BadEncoding => "is malformed".into(),
        // rustls passes this cause on as an opaque error. `openssl req -x509` makes such certificates.
        Other(other) if format!("{other:?}").contains("CaUsedAsEndEntity") => {
            format!(
                "is an authority's own, as self-signed ones often are; give the server one with CA:FALSE, and {TRUST}"
            )
        }
        other => format!("cannot be used: {other}"),
    };
    io::Error::other(format!("the server's certificate {words}"))
}
