//! Requests that run on after their response. Only 2025-11-25 has them, and only their types are
//! here.

use super::table::*;

enums! {
    /// How far a task has got.
    TaskStatus {
        Working "working", InputRequired "input_required", Completed "completed", Failed "failed",
        Cancelled "cancelled"
    }
    /// Whether a tool runs as a task.
    TaskSupport { Forbidden "forbidden", Optional "optional", Required "required" }
}

structs! {
    /// A task. It is also the result of `tasks/get` and `tasks/cancel`, and the params of
    /// `notifications/tasks/status`.
    struct Task in ALL {
        task_id "taskId": text, ALL;
        status "status": (enum TaskStatus), ALL;
        /// In ISO 8601.
        created_at "createdAt": text, ALL;
        /// In ISO 8601.
        last_updated_at "lastUpdatedAt": text, ALL;
        /// Milliseconds from its creation for which it is kept; `None` for no limit.
        ttl "ttl": (nullable u64), ALL;
    } optional {
        status_message "statusMessage": text, ALL;
        /// In milliseconds.
        poll_interval "pollInterval": u64, ALL;
        meta "_meta": object, ALL;
    };

    /// Asks that a request run as a task.
    const TaskMetadata in ALL {} optional {
        /// In milliseconds.
        ttl "ttl": u64, ALL;
    };

    /// Ties a message to a task, under the key `io.modelcontextprotocol/related-task` of `_meta`.
    struct RelatedTask in ALL {
        task_id "taskId": text, ALL;
    };

    /// The result of a request that became a task.
    struct CreateTaskResult in ONLY_2025_11 {
        task "task": Task, ALL;
    } optional {
        meta "_meta": object, ALL;
    };

    /// The params of `tasks/get`, `tasks/cancel` and `tasks/result`. The result of the last is
    /// that of the request which became the task.
    struct TaskParams in ALL {
        task_id "taskId": text, ALL;
    } optional {
        meta "_meta": RequestMeta, ALL;
    };

    /// The result of `tasks/list`: one page.
    struct ListTasksResult in ALL {
        tasks "tasks": [Task], ALL;
    } optional {
        next_cursor "nextCursor": text, ALL;
        meta "_meta": object, ALL;
    };

    /// How a tool runs.
    const ToolExecution in ALL {} optional {
        task_support "taskSupport": (enum TaskSupport), ALL;
    };

    /// A client's support for tasks.
    struct ClientTasksCapability in ALL {} optional {
        list "list": object, ALL;
        cancel "cancel": object, ALL;
        requests "requests": ClientTaskRequests, ALL;
    };

    /// The requests that a client can run as tasks.
    struct ClientTaskRequests in ALL {} optional {
        sampling "sampling": SamplingTasks, ALL;
        elicitation "elicitation": ElicitationTasks, ALL;
    };

    /// The sampling requests that can be tasks.
    struct SamplingTasks in ALL {} optional {
        create_message "createMessage": object, ALL;
    };

    /// The elicitation requests that can be tasks.
    struct ElicitationTasks in ALL {} optional {
        create "create": object, ALL;
    };

    /// A server's support for tasks.
    struct ServerTasksCapability in ALL {} optional {
        list "list": object, ALL;
        cancel "cancel": object, ALL;
        requests "requests": ServerTaskRequests, ALL;
    };

    /// The requests that a server can run as tasks.
    struct ServerTaskRequests in ALL {} optional {
        tools "tools": ToolTasks, ALL;
    };

    /// The tool requests that can be tasks.
    struct ToolTasks in ALL {} optional {
        call "call": object, ALL;
    };
}
