recipe: default.v1
assistant_id: sample-bank
language: en

# No TensorFlow components, so training takes seconds and always gives the same model.
pipeline:
  - name: WhitespaceTokenizer
  - name: CountVectorsFeaturizer
    max_ngram: 2
  - name: CountVectorsFeaturizer
    analyzer: char_wb
    min_ngram: 2
    max_ngram: 4
  - name: LogisticRegressionClassifier
    max_iter: 500
    random_state: 42
  - name: RegexEntityExtractor
  - name: EntitySynonymMapper
  - name: FallbackClassifier
    threshold: 0.45
    ambiguity_threshold: 0.1

policies:
  - name: RulePolicy
