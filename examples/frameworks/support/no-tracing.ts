// The examples send nothing anywhere. Import this before a framework.
Object.assign(process.env, {
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  OTEL_SDK_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  NO_GCE_CHECK: "true",
  NEXT_TELEMETRY_DISABLED: "1",
});
