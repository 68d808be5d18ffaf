name: remguard
description: Fails a pull request whose merge would make Flux delete data.
branding: {icon: shield, color: blue}

inputs:
  path:
    description: The folder to report on.
    default: .
  base:
    description: The revision to compare with. By default it is the branch that the pull request is for.
    default: ''
  fetch:
    description: Whether to download remote charts and bases.
    default: 'true'
  allow-unchecked:
    description: Whether to pass a change to something that could not be checked.
    default: 'false'
  arguments:
    description: More flags for lint, with spaces or line breaks between them. No shell reads them.
    default: ''
  comment:
    description: Whether to keep the report in one comment on the pull request. The job then needs to write pull requests.
    default: 'false'
  token:
    description: The token for that comment.
    default: ${{ github.token }}

# Text from an event or an input reaches the steps only as a variable of their environment.
runs:
  using: composite
  steps:
    - if: hashFiles('.git/HEAD', '.git') == ''
      uses: actions/checkout@v4
    - name: Install remguard
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    - name: Get the history and the submodules
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" history'
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/remguard/cache
        key: remguard-charts-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: remguard-charts-
    - name: Check the change
      id: lint
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" lint'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_ALLOW_UNCHECKED: ${{ inputs.allow-unchecked }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
    - if: steps.lint.outputs.fetched == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/remguard/cache
        key: remguard-charts-${{ github.run_id }}-${{ github.run_attempt }}
    - name: Comment
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" comment'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
    - name: Pass or fail
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" conclude'
