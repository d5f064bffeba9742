//! The folders and files that a client lets a server work in.

use super::table::*;

structs! {
    /// The params of `roots/list`.
    struct ListRootsParams in ALL {} optional {
        meta "_meta": ServerRequestMeta, ALL;
    };

    /// The result of `roots/list`.
    struct ListRootsResult in ALL {
        roots "roots": [Root], ALL;
    } optional {
        meta "_meta": object, LEGACY;
    };

    /// A folder or a file.
    struct Root in ALL {
        /// A `file:` URI.
        uri "uri": text, ALL;
    } optional {
        name "name": text, ALL;
        meta "_meta": object, SINCE_2025_06;
    };
}
