//! The table of methods: their names, who sends them, and the revisions that have them.

use core::fmt;

use super::Revision::{V2025_06_18, V2025_11_25};
use super::{Revision, Revisions};
use crate::json::Str;

const ALL: Revisions = Revisions::ALL;
const LEGACY: Revisions = Revisions::LEGACY;
const STATELESS: Revisions = Revisions::STATELESS;
const SINCE_2025_06: Revisions = Revisions::since(V2025_06_18);
const ONLY_2025_11: Revisions = Revisions::only(V2025_11_25);

/// The side that sends a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sender {
    Client,
    Server,
    Either,
}

macro_rules! methods {
    ($($variant:ident $name:literal $sender:ident $revisions:ident;)+) => {
        /// A method that some revision of MCP defines. Any other is still reachable by its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Method {
            $(#[doc = concat!("`", $name, "`")] $variant,)+
        }

        impl Method {
            /// Every method.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name on the wire.
            // Inlined, a constant method links its own name and not all of them.
            #[inline(always)]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            pub(crate) const fn sender(self) -> Sender {
                match self {
                    $(Self::$variant => Sender::$sender,)+
                }
            }

            /// Whether `revision` has this method. In a stateless revision, a server's requests
            /// travel only inside an `input_required` result.
            #[inline(always)]
            pub const fn is_in(self, revision: Revision) -> bool {
                match self {
                    $(Self::$variant => $revisions.contains(revision),)+
                }
            }
        }
    };
}

methods! {
    CallTool                  "tools/call"                               Client ALL;
    ListTools                 "tools/list"                               Client ALL;
    Initialize                "initialize"                               Client LEGACY;
    Discover                  "server/discover"                          Client STATELESS;
    Ping                      "ping"                                     Either LEGACY;
    ListResources             "resources/list"                           Client ALL;
    ListResourceTemplates     "resources/templates/list"                 Client ALL;
    ReadResource              "resources/read"                           Client ALL;
    Subscribe                 "resources/subscribe"                      Client LEGACY;
    Unsubscribe               "resources/unsubscribe"                    Client LEGACY;
    Listen                    "subscriptions/listen"                     Client STATELESS;
    ListPrompts               "prompts/list"                             Client ALL;
    GetPrompt                 "prompts/get"                              Client ALL;
    Complete                  "completion/complete"                      Client ALL;
    SetLevel                  "logging/setLevel"                         Client LEGACY;
    ListRoots                 "roots/list"                               Server ALL;
    CreateMessage             "sampling/createMessage"                   Server ALL;
    Elicit                    "elicitation/create"                       Server SINCE_2025_06;
    GetTask                   "tasks/get"                                Either ONLY_2025_11;
    GetTaskPayload            "tasks/result"                             Either ONLY_2025_11;
    ListTasks                 "tasks/list"                               Either ONLY_2025_11;
    CancelTask                "tasks/cancel"                             Either ONLY_2025_11;
    Initialized               "notifications/initialized"                Client LEGACY;
    Cancelled                 "notifications/cancelled"                  Either ALL;
    Progress                  "notifications/progress"                   Either ALL;
    LoggingMessage            "notifications/message"                    Server ALL;
    ToolListChanged           "notifications/tools/list_changed"         Server ALL;
    PromptListChanged         "notifications/prompts/list_changed"       Server ALL;
    ResourceListChanged       "notifications/resources/list_changed"     Server ALL;
    ResourceUpdated           "notifications/resources/updated"          Server ALL;
    RootsListChanged          "notifications/roots/list_changed"         Client LEGACY;
    SubscriptionsAcknowledged "notifications/subscriptions/acknowledged" Server STATELESS;
    ElicitationComplete       "notifications/elicitation/complete"       Server ONLY_2025_11;
    TaskStatus                "notifications/tasks/status"               Either ONLY_2025_11;
}

impl Method {
    /// The method with this name.
    pub fn named<'a>(name: impl Into<Str<'a>>) -> Option<Self> {
        let name = name.into();
        Self::ALL.iter().copied().find(|method| name == method.name())
    }

    /// Whether an extension has taken this method over in `revision`, as the Tasks extension has
    /// `tasks/get` and `tasks/cancel` from 2026-07-28 on. It is then treated like any method that
    /// the revision does not define: passed on, with no check of its shape.
    pub fn is_extension_in(self, revision: Revision) -> bool {
        matches!(self, Self::GetTask | Self::CancelTask) && revision.is_stateless()
    }

    /// Whether it is sent without an id.
    pub fn is_notification(self) -> bool {
        self.name().starts_with("notifications/")
    }
}

impl From<Method> for Str<'_> {
    #[inline(always)]
    fn from(method: Method) -> Self {
        Str::new(method.name())
    }
}

impl PartialEq<Method> for Str<'_> {
    #[inline(always)]
    fn eq(&self, method: &Method) -> bool {
        *self == method.name()
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
