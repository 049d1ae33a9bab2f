//! A JSON Schema for `deckle.toml`, from the same types that read it.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::maps::Pictures;
use super::{Config, Rule};

/// The JSON Schema of `deckle.toml`, for editors. A build checks more than it can: ranges, and files.
#[must_use]
pub fn config_schema() -> Value {
    // TOML has no null: a key that is not set is left out.
    let no_null = RecursiveTransform(|schema: &mut Schema| {
        let Some(schema) = schema.as_object_mut() else { return };
        schema.retain(|key, value| key != "default" || !value.is_null());
        for key in ["type", "anyOf"] {
            if let Some(Value::Array(choices)) = schema.get_mut(key) {
                choices.retain(|choice| choice != "null" && choice["type"] != "null");
            }
        }
    });
    SchemaSettings::draft07().with_transform(no_null).into_generator().into_root_schema_for::<Config>().into()
}

/// Gives a type of the runtime's the schema of the words that stand for its values.
macro_rules! words {
    ($($name:ident: $($word:literal)*;)*) => {$(
        pub struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string", "enum": [$($word),*]})
            }
        }
    )*};
}

words! {
    Filter: "linear" "nearest";
    Blend: "normal" "add" "multiply" "screen";
    Side: "n" "e" "s" "w";
}

impl<T: JsonSchema> JsonSchema for Rule<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

impl<T: JsonSchema> JsonSchema for Pictures<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}s", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<T>()]});
        json_schema!({"anyOf": [one, {"type": "array", "items": one}]})
    }
}

/// A size such as "20 MB", or a number of bytes.
pub fn size(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": ["string", "integer"]})
}

/// A path, or `false` for none.
pub fn path_or_false(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [{"type": "string"}, {"const": false}]})
}
