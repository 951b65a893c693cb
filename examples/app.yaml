# warmbox app save -f examples/app.yaml
id: analyst

startupScript: |
  mkdir -p reports
  export REPORTS=$PWD/reports

# A published skill's name, name@versionId, a git URL, or a path from this file's folder.
skills:
  - ./skills/csv-report

env:
  TZ: UTC

# Names of environment variables. Their values are read when the app is saved.
# secrets: [WEATHER_API_KEY]

network: public

limits:
  memoryMb: 1024
  commandSeconds: 300
