name: schemaward
description: Fail on Avro, Protobuf and JSON Schema changes that the schema registry would refuse
branding:
  icon: shield
  color: green

inputs:
  paths:
    description: Files or folders to check, one a line. By default, the whole repository.
  working-directory:
    description: The folder to run in. The other paths are relative to it.
    default: .
  mode:
    description: A compatibility mode, such as FULL_TRANSITIVE. Beats schemaward.toml.
  json-policy:
    description: The registry's JSON Schema policy, strict or lenient. Beats schemaward.toml.
  profile:
    description: Whose verdict to give, as `--profile` takes it. Beats schemaward.toml.
  against:
    description: The baseline, as a branch, tag or commit. By default, the one that the event calls for.
  history:
    description: Which commits count as released versions; first-parent, tags or all.
  snapshot:
    description: A file from `schemaward pull`, to check against in place of git.
  registry:
    description: A registry's URL, to check against in place of git. Credentials come from the step's `env`.
  deny-warnings:
    description: Whether warnings fail the check too.
    default: "false"
  sarif-file:
    description: Where to write a SARIF report.
  binary:
    description: A schemaward that is installed already, to use in place of a download or a build.

outputs:
  result:
    description: "`passed`, `failed`, or `error` if the check could not be made."
    value: ${{ steps.check.outputs.result }}
  errors:
    description: The number of errors.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}
  notes:
    description: The number of notes, waived findings among them.
    value: ${{ steps.check.outputs.notes }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - name: Find schemaward
      id: find
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/find.sh"
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    - name: Restore an earlier build
      id: restore
      if: steps.find.outputs.cache-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.find.outputs.binary }}
        key: ${{ steps.find.outputs.cache-key }}

    - name: Build schemaward
      id: build
      if: steps.find.outputs.cache-key != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
      env:
        BINARY: ${{ steps.find.outputs.binary }}

    # Saved here and not after the job, so that a failed check keeps its build too.
    - name: Save the build
      if: steps.build.outputs.built == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.find.outputs.binary }}
        key: ${{ steps.find.outputs.cache-key }}

    - name: Check schemas
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
      env:
        BINARY: ${{ steps.find.outputs.binary }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_JSON_POLICY: ${{ inputs.json-policy }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_SNAPSHOT: ${{ inputs.snapshot }}
        INPUT_REGISTRY: ${{ inputs.registry }}
        INPUT_DENY_WARNINGS: ${{ inputs.deny-warnings }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
