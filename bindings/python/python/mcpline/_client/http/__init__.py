"""The client's side of Streamable HTTP, as a link that takes and gives lines like any other.

`transport` has the options, `exchange` sends one HTTP request, `body` reads its answer, `schemas`
keeps what headers need to know of tools, and `link` follows the protocol's rules with them.
"""
