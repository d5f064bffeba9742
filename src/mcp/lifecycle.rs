//! Opening a connection, in both eras, and what each side declares.

use super::table::*;

/// Settings by the name of the feature that they are for.
const SETTINGS: Type = Type::Map(&Type::Object);

structs! {
    /// The name and version of a client or a server.
    const Implementation in ALL {
        name "name": str, ALL;
        version "version": str, ALL;
    } optional {
        title "title": str, SINCE_2025_06;
        description "description": str, SINCE_2025_11;
        website_url "websiteUrl": str, SINCE_2025_11;
        icons "icons": [Icon], SINCE_2025_11;
    };

    /// The params of `initialize`.
    struct InitializeParams in ALL {
        protocol_version "protocolVersion": text, ALL;
        capabilities "capabilities": ClientCapabilities, ALL;
        client_info "clientInfo": Implementation, ALL;
    } optional {
        meta "_meta": RequestMeta, ALL;
    };

    /// The result of `initialize`.
    struct InitializeResult in ALL {
        protocol_version "protocolVersion": text, ALL;
        capabilities "capabilities": ServerCapabilities, ALL;
        server_info "serverInfo": Implementation, ALL;
    } optional {
        instructions "instructions": text, ALL;
        meta "_meta": ResultMeta, ALL;
    };

    /// The result of `server/discover`.
    struct DiscoverResult in ALL {
        supported_versions "supportedVersions": [str], ALL;
        capabilities "capabilities": ServerCapabilities, ALL;
    } optional {
        instructions "instructions": text, ALL;
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
        ttl_ms "ttlMs": u64, STATELESS.or(Absence::Zero);
        cache_scope "cacheScope": (enum CacheScope), STATELESS.or(Absence::Private);
    };

    /// The `data` of an [`UNSUPPORTED_VERSION`](crate::rpc::code::UNSUPPORTED_VERSION) error.
    struct UnsupportedVersionData in ALL {
        supported "supported": [str], ALL;
        requested "requested": text, ALL;
    };

    /// The `data` of a [`MISSING_CAPABILITY`](crate::rpc::code::MISSING_CAPABILITY) error.
    struct MissingCapabilityData in ALL {
        required_capabilities "requiredCapabilities": ClientCapabilities, ALL;
    };

    /// All that a client declares. [`Capabilities`](crate::session::Capabilities) holds the
    /// standard ones as flags.
    struct ClientCapabilities in ALL {} optional {
        roots "roots": RootsCapability, ALL;
        sampling "sampling": SamplingCapability, ALL;
        elicitation "elicitation": ElicitationCapability, SINCE_2025_06;
        tasks "tasks": ClientTasksCapability, ONLY_2025_11;
        extensions "extensions": (object SETTINGS), STATELESS;
        experimental "experimental": (object SETTINGS), ALL;
    };

    /// A client's support for roots.
    struct RootsCapability in ALL {} optional {
        list_changed "listChanged": bool, LEGACY;
    };

    /// A client's support for sampling.
    struct SamplingCapability in ALL {} optional {
        context "context": object, SINCE_2025_11;
        tools "tools": object, SINCE_2025_11;
    };

    /// A client's support for elicitation. If it names no mode, it means forms.
    struct ElicitationCapability in ALL {} optional {
        form "form": object, SINCE_2025_11;
        url "url": object, SINCE_2025_11;
    };

    /// All that a server declares. [`Capabilities`](crate::session::Capabilities) holds the
    /// standard ones as flags.
    struct ServerCapabilities in ALL {} optional {
        tools "tools": ListCapability, ALL;
        resources "resources": ResourcesCapability, ALL;
        prompts "prompts": ListCapability, ALL;
        logging "logging": object, ALL;
        completions "completions": object, SINCE_2025_03;
        tasks "tasks": ServerTasksCapability, ONLY_2025_11;
        extensions "extensions": (object SETTINGS), STATELESS;
        experimental "experimental": (object SETTINGS), ALL;
    };

    /// A server's support for tools, or for prompts.
    struct ListCapability in ALL {} optional {
        list_changed "listChanged": bool, ALL;
    };

    /// A server's support for resources.
    struct ResourcesCapability in ALL {} optional {
        subscribe "subscribe": bool, ALL;
        list_changed "listChanged": bool, ALL;
    };
}
