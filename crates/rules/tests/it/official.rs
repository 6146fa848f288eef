//! Holds the hand-written shapes against the official schemas, where a copy of them lies beside
//! the checkout. Every member of each sample is removed, and replaced by a value of each type.

use std::path::Path;

use mcp_parity_model::{Level, Revision};
use serde_json::{Value, json};

use crate::script::{Player, yaml};

const PARTS: &[(&str, &str)] = &[
    (
        "$result",
        "resultType: complete, ttlMs: 0, cacheScope: public, _meta: {io/serverInfo: {name: s, version: v}}",
    ),
    (
        "$capabilities",
        "capabilities: {tools: {listChanged: true}, prompts: {listChanged: true},
        resources: {listChanged: true, subscribe: true}, logging: {}, completions: {},
        experimental: {a: {}}, extensions: {a/b: {}},
        tasks: {list: {}, cancel: {}, requests: {tools: {call: {}}}}}, instructions: i",
    ),
    (
        "$named",
        "name: n, title: t, description: d, _meta: {},
        icons: [{src: 'https://example.com/i', mimeType: image/png, sizes: [any], theme: dark}]",
    ),
    (
        "$noted",
        "annotations: {audience: [user], priority: 0.5, lastModified: l}",
    ),
    (
        "$schema_",
        "{$schema: 'https://example.com/dialect', type: object, properties: {a: {}}, required: [a]}",
    ),
    (
        "$timed",
        "taskId: a, status: working, statusMessage: m, $times, ttl: 1, pollInterval: 1",
    ),
];

/// The revisions, the official definition, the request or `<`, and the result or message.
const SAMPLES: &[(&str, &str, &str, &str)] = &[
    ("1234", "InitializeResult", "initialize", "{protocolVersion: $revision, $capabilities, _meta: {},
        serverInfo: {$named, version: v, websiteUrl: 'https://example.com'}}"),
    ("5", "DiscoverResult", "server/discover", "{$result, supportedVersions: [$revision], $capabilities}"),
    ("12345", "ListToolsResult", "tools/list", "{$result, nextCursor: c, tools: [{$named, inputSchema: $schema_,
        outputSchema: $schema_, execution: {taskSupport: optional}, annotations: {title: t, readOnlyHint: true,
        destructiveHint: true, idempotentHint: true, openWorldHint: true}}]}"),
    ("12345", "CallToolResult", "tools/call {name: t}", "{$result, isError: true, structuredContent: {}, content: [
        {type: text, text: t, $noted, _meta: {}}, {type: image, data: '', mimeType: a/b, $noted, _meta: {}},
        {type: resource, resource: {uri: 'a:b', text: t}, $noted, _meta: {}}]}"),
    ("345", "CallToolResult", "tools/call {name: t}", "{$result, content: [{type: audio, data: '', mimeType: a/b},
        {type: resource_link, uri: 'a:b', $named, size: 1}]}"),
    ("12345", "ListResourcesResult", "resources/list", "{$result, nextCursor: c,
        resources: [{uri: 'a:b', $named, $noted, mimeType: a/b, size: 1}]}"),
    ("12345", "ListResourceTemplatesResult", "resources/templates/list", "{$result, nextCursor: c,
        resourceTemplates: [{uriTemplate: a, $named, $noted, mimeType: a/b}]}"),
    ("12345", "ReadResourceResult", "resources/read {uri: 'a:b'}", "{$result,
        contents: [{uri: 'a:b', text: t, mimeType: a/b, _meta: {}}, {uri: 'a:b', blob: ''}]}"),
    ("12345", "ListPromptsResult", "prompts/list", "{$result, nextCursor: c,
        prompts: [{$named, arguments: [{name: a, title: t, description: d, required: true}]}]}"),
    ("12345", "GetPromptResult", "prompts/get {name: p}", "{$result, description: d, messages: [{role: user, content: $text}]}"),
    ("12345", "CompleteResult", "completion/complete {ref: {type: ref/prompt, name: p}, argument: {name: a, value: v}}",
        "{$result, completion: {values: [a], total: 1, hasMore: true}}"),
    ("4", "GetTaskResult", "tasks/get {taskId: a}", "{$timed}"),
    ("4", "ListTasksResult", "tasks/list", "{tasks: [{$timed}], nextCursor: c}"),
    ("4", "TaskStatusNotification", "<", "{method: notifications/tasks/status, params: {$timed}}"),
    ("12345", "LoggingMessageNotification", "<", "{method: notifications/message, params: {level: info, logger: l, data: d}}"),
    ("12345", "ProgressNotification", "<", "{method: notifications/progress,
        params: {progressToken: 1, progress: 1, total: 2, message: m}}"),
    ("12345", "CancelledNotification", "<", "{method: notifications/cancelled, params: {requestId: 1, reason: r}}"),
    ("12345", "ResourceUpdatedNotification", "<", "{method: notifications/resources/updated, params: {uri: 'a:b'}}"),
    ("5", "SubscriptionsAcknowledgedNotification", "<", "{method: notifications/subscriptions/acknowledged,
        params: {_meta: {io/subscriptionId: 1}, notifications: {toolsListChanged: true, promptsListChanged: true,
        resourcesListChanged: true, resourceSubscriptions: ['a:b']}}}"),
    ("1234", "CreateMessageRequest", "<", "{id: 1, method: sampling/createMessage, params: {maxTokens: 1,
        messages: [{role: user, content: $text}], systemPrompt: s, temperature: 0.5, stopSequences: [s], metadata: {},
        includeContext: none, toolChoice: {mode: auto}, tools: [{name: t, inputSchema: {type: object}}], task: {ttl: 1},
        modelPreferences: {hints: [{name: n}], costPriority: 1, speedPriority: 1, intelligencePriority: 1}}}"),
    ("4", "CreateMessageRequest", "<", "{id: 1, method: sampling/createMessage, params: {maxTokens: 1, messages: [
        {role: assistant, content: [{type: tool_use, id: a, name: t, input: {}}]}, {role: user,
        content: {type: tool_result, toolUseId: a, content: [$text], isError: true, structuredContent: {}}}]}}"),
    ("34", "ElicitRequest", "<", "{id: 1, method: elicitation/create, params: {mode: form, message: m,
        requestedSchema: {type: object, required: [a], properties: {
        a: {type: string, title: t, description: d, format: email, minLength: 1, maxLength: 2, default: d},
        b: {type: number, minimum: 1, maximum: 2, default: 1}, c: {type: boolean, default: true}}}}}"),
    ("4", "ElicitRequest", "<", "{id: 1, method: elicitation/create, params: {message: m, requestedSchema: {type: object,
        properties: {a: {type: string, enum: [a]}, b: {type: string, oneOf: [{const: a, title: t}]},
        c: {type: array, items: {type: string, enum: [a]}, minItems: 1, maxItems: 2, default: [a]},
        d: {type: array, items: {anyOf: [{const: a, title: t}]}}}}}}"),
    ("4", "ElicitRequest", "<", "{id: 1, method: elicitation/create,
        params: {mode: url, message: m, url: 'https://example.com', elicitationId: e}}"),
];

/// Rules that ask for more than a schema can say, and so are left out of the comparison.
const BEYOND_SCHEMAS: &[&str] = &[
    "cancel/",
    "content/binary-base64",
    "elicitation/mode-declared",
    "lifecycle/version-",
    "logging/opt-in-only",
    "progress/",
    "resources/blob-base64",
    "resources/uri-valid",
    "sampling/tool",
    "schema/embedded-schemas-valid",
    "subscriptions/",
];

/// Each way to change one part of `value`, with the pointer to that part.
fn mutations(value: &Value) -> Vec<(String, Value)> {
    let keys: Vec<String> = match value {
        Value::Object(members) => members.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    let mut all = Vec::new();
    for key in keys {
        let pointer = format!("/{}", key.replace('/', "~1"));
        let others = [
            json!(null),
            json!(true),
            json!(-7),
            json!(1.5),
            json!("x"),
            json!([]),
            json!({}),
        ];
        let inner = mutations(value.pointer(&pointer).unwrap());
        for (below, part) in others
            .into_iter()
            .map(|other| (String::new(), other))
            .chain(inner)
        {
            let mut changed = value.clone();
            *changed.pointer_mut(&pointer).unwrap() = part;
            all.push((format!("{pointer}{below}"), changed));
        }
        if let Some(mut members) = value.as_object().cloned() {
            members.shift_remove(&key);
            all.push((pointer, members.into()));
        }
    }
    all
}

/// The errors that the rules find in the shape of a result or message.
fn misfits(revision: Revision, request: &str, sample: &Value) -> Vec<String> {
    let mut player = Player::new(None);
    if request != "initialize" {
        player.play(&format!("settle {revision}"));
    }
    if request == "<" {
        player.receive(sample);
    } else {
        player.play(&format!("> {request}"));
        if request == "initialize" {
            player.play(&format!("settle {revision}"));
        }
        player.reply(json!({"result": sample}));
    }
    let is_of_shape = |rule: &str| {
        rule != "lifecycle/respect-capabilities"
            && !BEYOND_SCHEMAS.iter().any(|start| rule.starts_with(start))
    };
    let findings = player.finish().findings.into_iter();
    let errors = findings.filter(|f| f.level == Level::Error && is_of_shape(&f.rule));
    let texts = errors.map(|finding| format!("{}: {}", finding.rule, finding.message));
    texts
        .filter(|text| !text.contains("is not a URL") && !text.contains("is not an ISO"))
        .collect()
}

#[test]
fn shapes_agree_with_the_official_schemas() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/protocol/schema");
    if !folder.is_dir() {
        use std::io::Write;
        // Written past the harness, which hides what a passing test prints.
        return writeln!(
            std::io::stderr(),
            "skipped: the official schemas are not in {}",
            folder.display()
        )
        .unwrap();
    }
    let (mut disagreements, mut refused) = (Vec::new(), 0);
    for (digit, &revision) in ('1'..).zip(Revision::ALL) {
        let text = std::fs::read_to_string(folder.join(format!("{revision}.json"))).unwrap();
        let mut schema: Value = serde_json::from_str(&text).unwrap();
        let holder = if schema.get("$defs").is_some() {
            "$defs"
        } else {
            "definitions"
        };
        for (_, definition, request, sample) in
            SAMPLES.iter().filter(|sample| sample.0.contains(digit))
        {
            schema["$ref"] = format!("#/{holder}/{definition}").into();
            let official = jsonschema::options()
                .offline()
                .should_validate_formats(false)
                .build(&schema)
                .unwrap();
            let sample = PARTS.iter().fold(sample.to_string(), |text, (name, part)| {
                text.replace(name, part)
            });
            let mut sample = yaml(&sample.replace("$revision", revision.as_str()));
            if *request == "<" {
                sample["jsonrpc"] = "2.0".into();
            }
            assert!(official.is_valid(&sample), "{revision} {definition}");
            for (pointer, changed) in [(String::new(), sample.clone())]
                .into_iter()
                .chain(mutations(&sample))
            {
                let is_envelope =
                    *request == "<" && !pointer.is_empty() && !pointer.starts_with("/params");
                // The schemas take any word here, and the specification's text does not.
                let is_free_word = pointer == "/resultType" && changed["resultType"].is_string();
                if is_envelope || is_free_word {
                    continue;
                }
                let (ours, is_valid) = (
                    misfits(revision, request, &changed),
                    official.is_valid(&changed),
                );
                refused += usize::from(!is_valid);
                if ours.is_empty() != is_valid {
                    let part = changed.pointer(&pointer);
                    disagreements.push(format!(
                        "{revision} {definition} {pointer} = {part:?}: {ours:?}"
                    ));
                }
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(refused > 1000, "only {refused} mutations were invalid");
}
