# `always_run`, because a commit can break a file that it leaves alone, and deleted files are never handed over.
# `--ignore-installed` goes to pip, which would take what a loaded module has put on PYTHONPATH as installed.
- id: ecreview
  name: ecreview
  description: Review EasyBuild's files.
  entry: ecreview check --force-exclude --pre-commit
  language: python
  additional_dependencies: [--ignore-installed]
  files: '\.(eb|patch|py|ya?ml)$|(^|/)checksums\.json$'
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: ecreview-fix
  name: ecreview --fix
  description: Review EasyBuild's files, and apply the safe fixes.
  entry: ecreview check --force-exclude --fix --pre-commit
  language: python
  additional_dependencies: [--ignore-installed]
  files: '\.(eb|patch|py|ya?ml)$|(^|/)checksums\.json$'
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
