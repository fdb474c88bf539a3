language: en
theme: dark
allowTools:
- run_shell_command(git status)
rules:
- name: Язык
  rule: Отвечай по-русски.
  checks:
    answerLanguage: ru
    forbidCommand:
    - git push
  enabled: false
models:
- name: Fake
  provider: openai-compatible
  model: fake-1
  apiBase: http://127.0.0.1:35269/v1
  vision: true
  contextLength: 100000
