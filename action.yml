name: parity
description: Test MCP servers, compare their implementations, or gate a release
branding:
  icon: check-square
  color: green

inputs:
  command:
    description: "`test`, `diff` or `gate`. By default `test`, and on a pull request also `diff --base`"
  servers:
    description: One SERVER a line; without any, the config's implementations run
  specs:
    description: One spec file or folder a line, for `test` and `gate`
  config:
    description: The config file
  args:
    description: More arguments, one a line, passed as they are
  diff-args:
    description: More arguments for the default comparison with a pull request's base, one a line
  bearer-token-env:
    description: The name of the variable that holds a bearer token; never the token
  api-key-env:
    description: The name of the variable that holds an API key; never the key
  working-directory:
    description: Where parity runs
    default: .
  output-dir:
    description: Where the reports go, from the working directory
    default: parity-report
  comment:
    description: Whether to keep a comment on the pull request; needs `pull-requests` write access
    default: "true"
  comment-key:
    description: Tells this step's comment from others; by default, the workflow, job and command
  github-token:
    description: The token for the comment. Neither parity nor a server gets it
    default: ${{ github.token }}
  fail:
    description: Whether an exit code other than 0 fails the step, including 5 (a part was not checked)
    default: "true"
  parity:
    description: The path of a parity binary; without one, the action downloads its release's, or builds one with cargo

outputs:
  exit-code:
    description: The exit code of parity
    value: ${{ steps.run.outputs.exit-code }}
  decision:
    description: The decision of `gate`
    value: ${{ steps.run.outputs.decision }}
  passed:
    description: How many results passed
    value: ${{ steps.run.outputs.passed }}
  failed:
    description: How many results failed
    value: ${{ steps.run.outputs.failed }}
  diverged:
    description: How many cases diverge or are unstable
    value: ${{ steps.run.outputs.diverged }}
  gaps:
    description: How many parts of the work were not checked
    value: ${{ steps.run.outputs.gaps }}
  report-dir:
    description: The folder with report.json, report.html, report.xml and report.md
    value: ${{ steps.run.outputs.report-dir }}

# Inputs reach the scripts as variables, and are never part of a script's text.
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/run"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SERVERS: ${{ inputs.servers }}
        INPUT_SPECS: ${{ inputs.specs }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_DIFF_ARGS: ${{ inputs.diff-args }}
        INPUT_BEARER_VARIABLE: ${{ inputs.bearer-token-env }}
        INPUT_API_VARIABLE: ${{ inputs.api-key-env }}
        INPUT_OUTPUT_DIR: ${{ inputs.output-dir }}
        INPUT_FAIL: ${{ inputs.fail }}
        INPUT_PARITY: ${{ inputs.parity }}
    - if: ${{ !cancelled() && inputs.comment == 'true' && steps.run.outputs.summary }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/comment"'
      env:
        INPUT_SUMMARY: ${{ steps.run.outputs.summary }}
        INPUT_KEY: ${{ inputs.comment-key || format('{0}/{1}/{2}/{3}', github.workflow, github.job, strategy.job-index, inputs.command || 'test') }}
        INPUT_TOKEN: ${{ inputs.github-token }}
