//! The severity of a log message.

use crate::error::{Error, Result, cause};
use crate::json::{Form, FromJson, Str, ToJson, Value, Writer};

/// The severities of syslog (RFC 5424), least severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "syslog's own names")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

impl LogLevel {
    pub(crate) const ALL: &[Self] = {
        use LogLevel::{Alert, Critical, Debug, Emergency, Error, Info, Notice, Warning};
        &[Debug, Info, Notice, Warning, Error, Critical, Alert, Emergency]
    };

    /// The name on the wire.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Notice => "notice",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Critical => "critical",
            Self::Alert => "alert",
            Self::Emergency => "emergency",
        }
    }

    /// The level with this name.
    pub fn named<'a>(name: impl Into<Str<'a>>) -> Option<Self> {
        let name = name.into();
        Self::ALL.iter().copied().find(|level| name == level.name())
    }

    #[inline(never)]
    pub(crate) fn spelt(value: Value<'_>) -> Option<Self> {
        Self::ALL.iter().copied().find(|level| value.spells(level.name()))
    }
}

impl Form {
    pub(crate) const LOG_LEVEL: &Self = &Self {
        accepts: |value| LogLevel::spelt(value).is_some(),
        otherwise: cause!(InvalidValue, "not a log level"),
    };
}

impl FromJson<'_> for LogLevel {
    fn from_json(value: Value<'_>) -> Result<Self> {
        Self::named(value.read::<Str<'_>>()?).ok_or(Error::new(Form::LOG_LEVEL.otherwise))
    }
}

impl ToJson for LogLevel {
    fn to_json(&self, writer: &mut Writer<'_>) {
        writer.value(self.name());
    }
}
