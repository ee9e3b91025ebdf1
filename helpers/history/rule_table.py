"""What providers refuse: the one table behind the offline provider, `diagnose` and the checks.

Every profile keeps OpenAI's rules and adds its own. `refusal`, `param` and `code` make the 400
body and stay English. A rule with no `refusal` is unconfirmed, and is reported as a warning.
"""

# ruff: noqa: E501  (a row is easier to read and to search with each text on one line)

from helpers.base.language import N_
from helpers.history.findings import Rule

PROVIDERS = ("openai", "deepseek", "qwen", "kimi", "zhipu", "vllm", "anthropic", "gemini")

GITHUB = "https://github.com/"
SDK_TYPES = GITHUB + "openai/openai-python/tree/main/src/openai/types/chat"
TOOL_RESULTS = "https://docs.langchain.com/oss/python/langchain/errors/INVALID_TOOL_RESULTS"

# fmt: off
_TABLE = (
    # Calls and their results
    Rule(
        "orphan_result", "05_tool_loops",
        N_("This tool result does not follow an AI message that calls a tool."),
        N_("Keep a call and its results together, with nothing between them. If trimming cut the call off, drop its results too."),
        "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
        param="messages.[{index}].role",
        source=GITHUB + "run-llama/llama_index/issues/10493", checked="2026-10",
    ),
    Rule(
        "unanswered_call", "05_tool_loops",
        N_("This AI message calls tools, but no result follows it for {ids}."),
        N_("Straight after it, add one `ToolMessage` per call, even for a tool that failed. Or remove the call."),
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: {ids}",
        param="messages",
        source=TOOL_RESULTS, checked="2026-10",
    ),
    Rule(
        "wrong_call_id", "05_tool_loops",
        N_("This result answers '{id}', but the AI message before it made no call with that id."),
        N_("Copy the call's `id` into `tool_call_id` unchanged. `tool.invoke(call)` does it for you."),
        "Invalid parameter: 'tool_call_id' of '{id}' not found in 'tool_calls' of previous message.",
        param="messages.[{index}].tool_call_id",
        source=TOOL_RESULTS, checked="2026-10",
    ),
    Rule(
        "duplicate_result", "05_tool_loops",
        N_("The call '{id}' already has a result, in message {first}."),
        N_("Keep one result per call. After a retry, replace the old result."),
        "Invalid parameter: Duplicate value for 'tool_call_id' of '{id}', in messages[{first}] and messages[{index}].",
        param="messages.[{index}].tool_call_id",
        source=GITHUB + "agno-agi/agno/issues/5116", checked="2026-10",
    ),
    Rule(
        "missing_call_id", "05_tool_loops",
        N_("This tool result has no `tool_call_id`."),
        N_("Copy the call's `id` into `tool_call_id` unchanged. `tool.invoke(call)` does it for you."),
        "Missing parameter 'tool_call_id': messages with role 'tool' must have a 'tool_call_id'.",
        param="messages.[{index}].tool_call_id",
        source=GITHUB + "run-llama/multi-agent-concierge/pull/16", checked="2026-10",
    ),
    Rule(
        "duplicate_call_id", "05_tool_loops",
        N_("Two calls in this message share the id '{id}', so their results cannot be told apart. Some providers refuse that."),
        N_("Give every call an id of its own, and change its result's `tool_call_id` to match."),
        source=GITHUB + "latitude-dev/latitude-llm/pull/1840", checked="2027-01",
    ),
    Rule(
        "empty_tool_calls", "03_formats",
        N_("`tool_calls` is an empty list."),
        N_("Leave the key out when the message calls no tool."),
        "Invalid '{at}': empty array. Expected an array with minimum length 1, but got an empty array instead.",
        code="empty_array",
        source=GITHUB + "openai/openai-python/issues/2061", checked="2026-10",
    ),
    Rule(
        "arguments_not_string", "05_tool_loops",
        N_("A call's `arguments` must be JSON in a string."),
        N_("Send `json.dumps(arguments)`, or build an `AIMessage` and let `ChatOpenAI` encode it."),
        "Invalid type for '{at}': expected a string, but got {got} instead.",
        code="invalid_type",
        source=GITHUB + "aaif-goose/goose-mobile/pull/20", checked="2026-10",
    ),
    Rule(
        "call_id_too_long", "05_tool_loops",
        N_("A call's id has {length} characters, and the limit is {limit}."),
        N_("Shorten the id in the call and in its result alike. 40 characters suit older servers too."),
        "Invalid '{at}': string too long. Expected a string with maximum length {limit}, but got a string with length {length} instead.",
        code="string_above_max_length",
        source=GITHUB + "decolua/9router/pull/3167", checked="2026-10",
    ),
    Rule(
        "invalid_function_name", "05_tool_loops",
        N_("'{name}' cannot be a tool's name."),
        N_("Use 1 to 64 ASCII letters, digits, `_` or `-`. Other languages belong in the description."),
        "Invalid '{at}': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]{{1,64}}$'.",
        code="invalid_value",
        source=GITHUB + "run-llama/llama_index/issues/16093", checked="2026-10",
    ),
    Rule(
        "unknown_tool_choice", "05_tool_loops",
        N_("`tool_choice` asks for a tool that the request does not offer."),
        N_("Offer the tool with `bind_tools`, or leave `tool_choice` out."),
        "Invalid value for 'tool_choice': {reason}",
        source=GITHUB + "vllm-project/vllm/pull/40311", checked="2027-01",
    ),
    # The list and its messages
    Rule(
        "empty_messages", "06_trimming",
        N_("There are no messages."),
        N_("Send at least one. A trimmer with too small a budget can return an empty list."),
        "Invalid 'messages': empty array. Expected an array with minimum length 1, but got an empty array instead.",
        param="messages", code="empty_array",
        source=GITHUB + "CopilotKit/CopilotKit/issues/529", checked="2026-10",
    ),
    Rule(
        "unknown_role", "03_formats",
        N_("'{role}' is not a role that providers know."),
        N_("Use system, developer, user, assistant or tool. Only LangChain reads `human` and `ai`; `convert_to_openai_messages` translates them."),
        "Invalid value: '{role}'. Supported values are: 'system', 'assistant', 'user', 'function', 'tool', and 'developer'.",
        code="invalid_value",
        source=SDK_TYPES, checked="2026-10",
    ),
    Rule(
        "null_content", "02_message_types",
        N_("This message's content is null or missing, which only an AI message that calls a tool may be."),
        N_("Give it some text, or drop the message."),
        "Invalid value for 'content': expected a string, got null.",
        param="messages.[{index}].content",
        source=GITHUB + "langchain-ai/langchainjs/issues/4153", checked="2026-10",
    ),
    Rule(
        "empty_content_list", "09_multimodal",
        N_("The content is an empty list, which some providers refuse."),
        N_("Give it some text, or drop the message."),
        source=GITHUB + "openai/openai-python/issues/1812", checked="2027-01",
    ),
    Rule(
        "invalid_name", "02_message_types",
        N_("A message's `name` may not be empty, or hold whitespace or any of < | \\ / >."),
        N_("Use an id such as `li_wei`, and put the display name in the text."),
        "Invalid '{at}': string does not match pattern. Expected a string that matches the pattern '^[^\\s<|\\\\/>]+$'.",
        code="invalid_value",
        source=GITHUB + "langchain-ai/langchain/issues/35054", checked="2026-10",
    ),
    Rule(
        "missing_field", "03_formats",
        N_("`{at}` is missing."),
        N_("Add it, or build message objects and let `ChatOpenAI` write the request."),
        "Missing required parameter: '{at}'.",
        code="missing_required_parameter",
        source=SDK_TYPES, checked="2026-10",
    ),
    Rule(
        "wrong_type", "03_formats",
        N_("`{at}` must be {expected}, but it is {got}."),
        N_("Change its type. Data that goes into `content` needs `json.dumps` first."),
        "Invalid type for '{at}': expected {expected}, but got {got} instead.",
        code="invalid_type",
        source=SDK_TYPES, checked="2026-10",
    ),
    Rule(
        "wrong_value", "03_formats",
        N_("`{at}` cannot be '{value}'."),
        N_("Use one of these: {allowed}."),
        "Invalid value: '{value}'. Supported values are: {allowed}.",
        code="invalid_value",
        source=SDK_TYPES, checked="2026-10",
    ),
    Rule(
        "context_length_exceeded", "06_trimming",
        N_("The request holds about {tokens:,} tokens, and the context window takes {limit:,}."),
        N_("Trim or summarise the older turns, and leave room for the reply."),
        "This model's maximum context length is {limit} tokens. However, your messages resulted in {tokens} tokens. Please reduce the length of the messages.",
        param="messages", code="context_length_exceeded",
        source=GITHUB + "chathub-dev/chathub/issues/126", checked="2027-01",
    ),
    # Content parts
    Rule(
        "unknown_part", "09_multimodal",
        N_("Chat Completions takes no content part of type '{kind}' in a message with role '{role}'."),
        N_("Use one of these: {allowed}. Drop reasoning parts, and send standard blocks inside a message object so that `ChatOpenAI` converts them."),
        "Invalid value: '{kind}'. Supported values are: 'text', 'image_url', 'input_audio', 'refusal', 'audio', and 'file'.",
        code="invalid_value",
        source=GITHUB + "langchain-ai/langchainjs/issues/11049", checked="2026-10",
    ),
    Rule(
        "misplaced_image", "09_multimodal",
        N_("A message with role '{role}' cannot hold an image."),
        N_("Move the image into a human message."),
        "Invalid 'messages[{index}]'. Image URLs are only allowed for messages with role 'user', but this message with role '{role}' contains an image URL.",
        param="messages[{index}]", code="invalid_value",
        source=GITHUB + "openai/openai-node/issues/1030", checked="2026-10",
    ),
    Rule(
        "image_in_tool_result", "09_multimodal",
        N_("This tool result holds an image. Some models take that, and others refuse it."),
        N_("Return text from the tool, and send the image in a human message after the results."),
        providers=tuple(name for name in PROVIDERS if name != "anthropic"),
        source=SDK_TYPES, checked="2026-10",
    ),
    Rule(
        "image_url_not_object", "09_multimodal",
        N_("`image_url` must be an object with a `url` key."),
        N_("Put the address under `url`, one level down."),
        "Invalid type for '{at}': expected an object, but got {got} instead.",
        code="invalid_type",
        source=GITHUB + "microsoft/promptflow/issues/3946", checked="2026-10",
    ),
    Rule(
        "invalid_image_url", "09_multimodal",
        N_("The image's `url` is neither a web address nor a `data:` URL."),
        N_("A provider cannot open your files. Encode the image, and put `data:image/png;base64,` (with the right type) in front."),
        "Invalid image URL: '{at}'. Expected a base64-encoded data URL with an image MIME type (e.g. 'data:image/png;base64,aW1nIGJ5dGVzIGhlcmU='), but got a value without the 'data:' prefix.",
        code="invalid_value",
        source=GITHUB + "Alibaba-NLP/OmniSearch/issues/3", checked="2026-10",
    ),
    # What the other profiles add
    Rule(
        "developer_role", "12_debugging",
        N_("{provider} does not know the role 'developer'."),
        N_("Use the role 'system'."),
        "Invalid value: 'developer'. Supported values are: 'system', 'assistant', 'user', and 'tool'.",
        code="invalid_value", providers=("deepseek", "qwen"),
        source=GITHUB + "theopenco/llmgateway/pull/3462", checked="2026-10",
    ),
    Rule(
        "image_on_text_model", "09_multimodal",
        N_("The model '{model}' reads only text, and this message holds an image."),
        N_("Choose a model with vision, or send the image's text in its place."),
        "Failed to deserialize the JSON body into the target type: messages[{index}]: unknown variant `image_url`, expected `text`",
        param=None, code="invalid_request_error", providers=("deepseek",),
        source=GITHUB + "rikkahub/rikkahub/issues/1433", checked="2026-10",
    ),
    Rule(
        "image_needs_vision", "09_multimodal",
        N_("This message holds an image, which {provider}'s text-only models refuse."),
        N_("Choose a model with vision, or send the image's text in its place."),
        providers=("deepseek",),
        source=GITHUB + "rikkahub/rikkahub/issues/1433", checked="2026-10",
    ),
    Rule(
        "missing_reasoning", "12_debugging",
        N_("In thinking mode, {provider} needs a calling turn sent back with its `reasoning_content`. `ChatOpenAI` drops that field."),
        N_("Send the field back, or turn thinking off: in `extra_body`, set the `type` of `thinking` to `disabled`."),
        "The `reasoning_content` in the thinking mode must be passed back to the API. It is missing in the assistant tool call message at index {index}.",
        param=None, code="invalid_request_error", providers=("deepseek", "kimi"),
        source="https://api-docs.deepseek.com/guides/thinking_mode " + GITHUB + "bytedance/deer-flow/issues/3043", checked="2026-10",
    ),
    Rule(
        "arguments_not_json", "05_tool_loops",
        N_("{provider} parses the `arguments` of past calls, and these are not JSON."),
        N_("Replace broken arguments with an empty JSON object before you replay the call."),
        'The "function.arguments" parameter of the code model must be in JSON format.',
        param=None, code="invalid_parameter_error", providers=("qwen",),
        source=GITHUB + "HKUDS/nanobot/issues/1487", checked="2026-10",
    ),
    Rule(
        "empty_assistant", "12_debugging",
        N_("{provider} refuses an AI message with neither text nor calls."),
        N_("Give it some text, or drop the message."),
        "Invalid request: the message at position {index} with role 'assistant' must not be empty",
        param=None, providers=("kimi",),
        source=GITHUB + "Lapis0x0/obsidian-yolo/issues/208", checked="2026-10",
    ),
    Rule(
        "no_user_message", "06_trimming",
        N_("{provider} refuses a list that holds only system and AI messages."),
        N_('Keep at least one human message. When trimming, pass `start_on="human"` and leave room for a whole turn.'),
        "The messages parameter is illegal: it may not hold only system or assistant messages.",
        param="messages", code="1214", providers=("zhipu",),
        source="https://docs.bigmodel.cn/api-reference/模型-api/对话补全异步", checked="2026-10",
    ),
    Rule(
        "system_not_first", "07_memory",
        N_("The Qwen chat template allows one system message, and only at the start."),
        N_("Merge this text into the first system message, or send it as a human message."),
        "System message must be at the beginning.",
        param=None, providers=("vllm",),
        source=GITHUB + "vllm-project/vllm/issues/41114", checked="2026-10",
    ),
    Rule(
        "empty_content", "12_debugging",
        N_("{provider} refuses empty content, except in a final AI message."),
        N_("Give it some text, or drop the message."),
        "messages.{index}: all messages must have non-empty content except for the optional final assistant message",
        param=None, providers=("anthropic",),
        source=GITHUB + "langchain-ai/langchain/issues/35081", checked="2026-10",
    ),
    Rule(
        "invalid_call_id", "12_debugging",
        N_("{provider} takes only ASCII letters, digits, `_` and `-` in a call's id, so it refuses '{id}'."),
        N_("Replace the other characters, in the call and in its result alike."),
        "messages.{index}.content.{call}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
        param=None, providers=("anthropic",),
        source=GITHUB + "maximhq/bifrost/issues/5097", checked="2026-10",
    ),
    Rule(
        "reused_call_id", "12_debugging",
        N_("{provider} needs call ids to be unique in the whole conversation, and message {first} already uses '{id}'."),
        N_("Give every call an id of its own, and change its result's `tool_call_id` to match."),
        "messages.{index}.content.{call}: `tool_use` ids must be unique",
        param=None, providers=("anthropic",),
        source=GITHUB + "langchain-ai/langchain/issues/35081", checked="2026-10",
    ),
    Rule(
        "missing_thought_signature", "12_debugging",
        N_("Gemini 3 needs a call sent back with the thought signature it came with. `ChatOpenAI` drops it."),
        N_("Keep `extra_content.google.thought_signature` on the turn's first call, or use `langchain-google-genai`."),
        "Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly. Additional data, function call `{name}`, position {index}.",
        param=None, providers=("gemini",),
        source=GITHUB + "langchain-ai/langchain/issues/37347", checked="2026-10",
    ),
    Rule(
        "unsigned_past_call", "12_debugging",
        N_("This call has lost its thought signature. Gemini 3 refuses that only in the current turn, but may reason less well without it."),
        N_("Keep `extra_content.google.thought_signature` on the turn's first call, or use `langchain-google-genai`."),
        providers=("gemini",),
        source="https://ai.google.dev/gemini-api/docs/thought-signatures", checked="2027-01",
    ),
)
# fmt: on
RULES = {rule.name: rule for rule in _TABLE}
