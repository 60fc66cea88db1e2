- id: ecreview
  name: ecreview
  description: Review EasyBuild's files.
  entry: ecreview check --force-exclude
  language: python
  files: '\.(eb|patch|py|ya?ml)$'
  require_serial: true

- id: ecreview-fix
  name: ecreview --fix
  description: Review EasyBuild's files, and apply the safe fixes.
  entry: ecreview check --force-exclude --fix
  language: python
  files: '\.(eb|patch|py|ya?ml)$'
  require_serial: true
