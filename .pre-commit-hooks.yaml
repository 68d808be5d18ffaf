- id: remguard
  name: remguard lint
  description: Fails if Flux could tear a release of this repository down.
  entry: kubectl remguard lint -f .
  language: system
  pass_filenames: false
  types_or: [yaml, json]
- id: remguard-changes
  name: remguard lint of this commit
  description: Fails if this commit adds a finding, or makes Flux delete data.
  entry: kubectl remguard lint -f . --base HEAD --staged
  language: system
  pass_filenames: false
  # A commit that only deletes files would not run it otherwise.
  always_run: true
