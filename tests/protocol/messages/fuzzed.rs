//! What the `arbitrary` feature makes for a tool, held against that tool's schema.

use arbitrary::Unstructured;
use fastrand::Rng;
use mcpline::arbitrary::Generator;
use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};
use serde_json::json;

#[test]
fn arguments_satisfy_the_tools_schema() {
    let schema = json!({"type": "object", "required": ["count", "pins"], "properties": {
        "count": {"type": "integer", "minimum": 300, "maximum": u64::MAX},
        "gain": {"type": ["number", "null"], "minimum": -0.5, "maximum": 2},
        "mode": {"anyOf": [{"enum": ["a", 1]}, {"const": true}]},
        "pins": {"type": "array", "minItems": 4, "items": {"type": "string", "maxLength": 2}},
        "job": {"type": "object", "properties": {"dry": {"type": "boolean"}, "any": {}}},
    }});
    let list = json!({"tools": [{"name": "mix", "inputSchema": schema}]}).to_string();
    let generator = Generator::new().with_list(Value::parse(&list).unwrap().read().unwrap());
    let validator = jsonschema::validator_for(&schema).unwrap();
    for seed in 0..200 {
        let mut noise = [0; 1500];
        Rng::with_seed(seed).fill(&mut noise);
        let line = generator.request(
            &mut Unstructured::new(&noise),
            Revision::V2025_06_18,
            Method::CallTool,
            1,
        );
        let request: serde_json::Value = serde_json::from_slice(line.unwrap().as_bytes()).unwrap();
        let call = &request["params"];
        assert!(call["name"] == "mix" && validator.is_valid(&call["arguments"]), "{call}");
    }
}
