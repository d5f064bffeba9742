"""The server. A request takes this way through it:

- `declare` has the `Server`, which holds an `entry`, of one of the `kinds`, for each function.
  `signature` reads the
  function, `labels` checks what is said about it, and the folder `typed` turns its type hints into
  schemas and checks.
- `runner` reads the input, from `stdio` or `local`, and decides which thread runs what;
  `tasks` runs `async` functions.
- `connection` passes the bytes through the Rust engine, and keeps the calls in flight.
- A function may take a `call`, through which it does its `asking` of the client, with `forms`.
- `content` turns what it returns into the parts of a reply.
"""
