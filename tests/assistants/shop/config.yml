# No assistant_id: `rasa train` would write one into this file.
recipe: default.v1
language: en
pipeline:
  - name: WhitespaceTokenizer
  - name: KeywordIntentClassifier
  - name: components.Moody
  - name: DucklingEntityExtractor
    dimensions: [number]
policies:
  - name: RulePolicy
