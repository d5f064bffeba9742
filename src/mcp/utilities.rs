//! Progress, cancellation and logging.

use super::table::*;

structs! {
    /// The params of `notifications/progress`.
    struct ProgressParams in ALL {
        progress_token "progressToken": id, ALL;
        progress "progress": number, ALL;
    } optional {
        total "total": number, ALL;
        message "message": text, SINCE_2025_03;
        meta "_meta": NotificationMeta, ALL;
    };

    /// The params of `notifications/cancelled`.
    struct CancelledParams in ALL {
        /// Only 2025-11-25 lets a peer leave it out, and then it cancels nothing.
        request_id "requestId": id, ALL.optional_in(ONLY_2025_11);
    } optional {
        reason "reason": text, ALL;
        meta "_meta": NotificationMeta, ALL;
    };

    /// The params of `logging/setLevel`.
    struct SetLevelParams in ALL {
        level "level": level, ALL;
    } optional {
        meta "_meta": RequestMeta, ALL;
    };

    /// The params of `notifications/message`.
    struct LoggingMessageParams in ALL {
        level "level": level, ALL;
        data "data": json, ALL;
    } optional {
        logger "logger": text, ALL;
        meta "_meta": NotificationMeta, ALL;
    };
}
