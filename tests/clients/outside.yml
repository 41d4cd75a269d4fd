# The scenarios and checks of the conformance suite that a server of tools is not meant to pass.
server:
  # Prompts, resources, completion and logging are not offered.
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints
  - completion-complete
  - input-required-result-non-tool-request
  - logging-set-level
  - prompts-get-embedded-resource
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-with-image
  - prompts-list
  - resources-list
  - resources-read-binary
  - resources-read-text
  - resources-subscribe
  - resources-templates-read
  - resources-unsubscribe
  - sep-2164-resource-not-found
  - tools-call-with-logging
  # A skill cannot turn to the client with a form of its own, for sampling or for roots.
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - input-required-result-basic-elicitation
  - input-required-result-basic-list-roots
  - input-required-result-basic-sampling
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  - input-required-result-multi-round
  - input-required-result-multiple-input-requests
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - tasks-dispatch-and-envelope:tasks-result-type-complete-on-non-task-responses
  - tasks-mrtr-composition
  - tasks-mrtr-input
  - tools-call-elicitation
  - tools-call-sampling
  # A client without tasks polls instead of being refused.
  - tasks-required-task-error
  # It needs a tool that closes its own stream.
  - server-sse-polling
