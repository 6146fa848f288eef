# Four published ports of the MCP filesystem server. They differ, so this run exits 1;
# docs/real-findings.md lists how.
version: 1
specs: [../specs/filesystem]
reports: ../reports/filesystem

implementations:
  typescript:
    name: "@modelcontextprotocol/server-filesystem"
    language: typescript
    requires: [node, npm]
    cwd: ../fixtures/published/typescript
    prepare: ./prepare
    command: installed/node_modules/.bin/mcp-server-filesystem
    args: ["{{ workspace }}"]

  python:
    name: aiomcp-server-filesystem
    language: python
    requires: [python3]
    cwd: ../fixtures/published/python
    prepare: ./prepare
    command: installed/bin/python
    args: [-m, aiomcp_server_filesystem, "{{ workspace }}"]

  rust:
    name: rust-mcp-filesystem
    language: rust
    requires: [cargo]
    cwd: ../fixtures/published/rust
    prepare: ./prepare
    command: installed/bin/rust-mcp-filesystem
    args: [--allow-write, "{{ workspace }}"]
    rename:
      read_multiple_files: read_multiple_text_files

  go:
    name: mark3labs/mcp-filesystem-server
    language: go
    requires: [go]
    cwd: ../fixtures/published/go
    prepare: ./prepare
    command: installed/bin/mcp-filesystem-server
    args: ["{{ workspace }}"]
    # Not `media`, which it lacks, nor `edit`: its modify_file takes one find and replace
    # where the others take a list of edits, so it is another tool and not another name.
    expectedCategories: [read, write, list, search, calls]
    rename:
      read_text_file: read_file
      directory_tree: tree

compare:
  # Each port words its errors in its own way. The cause must be the same.
  errors:
    denied: "(?i)access denied|led outside"
    missing: "(?i)no such file|does not exist"
    exists: "(?i)already exists|file exists|path exists"
