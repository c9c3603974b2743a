//! What Arrow and pandas record in a Parquet file because Parquet's own types cannot say it:
//! durations, periods, categories and the row index.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mercer::internal::Declared;
use parquet::basic::ConvertedType;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::ColumnDescriptor;
use polars_arrow_format::ipc::planus::{self, ReadAsRoot};
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef};
use serde_json::Value;

use super::meaning::Meaning;
use super::period::Frequency;

/// What Dask calls an index that has no name.
const DASK_INDEX: &str = "__null_dask_index__";

/// Columns are known by their paths, such as `address.city` for a field of a struct.
#[derive(Default)]
pub(super) struct Metadata {
    index: HashSet<String>,
    categories: HashSet<String>,
    integers: HashMap<String, Meaning>,
    /// Whether the file has an Arrow schema that could not be read.
    pub is_damaged: bool,
}

impl Metadata {
    pub fn of(file: &FileMetaData) -> Self {
        let entry = |key| {
            let mut entries = file.key_value_metadata()?.iter();
            entries.find(|entry| entry.key == key)?.value.as_deref()
        };
        let mut metadata = Self::default();
        if let Some(pandas) = entry("pandas").and_then(|json| serde_json::from_str(json).ok()) {
            metadata.read_pandas(&pandas);
        }
        if let Some(schema) = entry("ARROW:schema") {
            metadata.is_damaged = metadata.read_arrow(schema, file).is_none();
        }
        metadata
    }

    pub fn declared(&self, column: &ColumnDescriptor) -> Declared {
        let (path, top) = (column.path().string(), &column.path().parts()[0]);
        Declared {
            is_index: top == DASK_INDEX || self.index.contains(top),
            is_category: column.converted_type() == ConvertedType::ENUM
                || self.categories.contains(&path),
            ..Declared::default()
        }
    }

    /// What the integers of `column` stand for, if it is not themselves.
    pub fn integers(&self, column: &ColumnDescriptor) -> Option<Meaning> {
        self.integers.get(&column.path().string()).copied()
    }

    fn read_pandas(&mut self, pandas: &Value) {
        let list = |key: &str| pandas[key].as_array().into_iter().flatten();
        self.index.extend(list("index_columns").filter_map(Value::as_str).map(Into::into));
        let categorical = list("columns").filter(|column| column["pandas_type"] == "categorical");
        let names = categorical.filter_map(|c| c["field_name"].as_str().or(c["name"].as_str()));
        self.categories.extend(names.map(Into::into));
    }

    /// The schema is a message of Arrow's IPC format, in base 64.
    fn read_arrow(&mut self, encoded: &str, file: &FileMetaData) -> Option<()> {
        let bytes = BASE64_STANDARD.decode(encoded).ok()?;
        // Its length comes first, since Arrow 0.15 after a marker.
        let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
        let header = MessageRef::read_as_root(message).ok()?.header().ok()??;
        let MessageHeaderRef::Schema(schema) = header else { return None };
        // Parquet's own tree of fields is followed, so a damaged schema cannot lead in circles.
        let stored = file.schema().get_fields().iter().map(|field| (String::new(), field));
        let mut waiting: Vec<_> = stored.zip(schema.fields().ok()??).collect();
        while let Some(((parent, stored), field)) = waiting.pop() {
            let (field, path) = (field.ok()?, parent + stored.name());
            if field.name().ok()? != Some(stored.name()) {
                continue;
            }
            if stored.is_group() {
                let children = stored.get_fields().iter().map(|child| (format!("{path}."), child));
                waiting.extend(children.zip(field.children().ok()?.into_iter().flatten()));
            } else {
                self.read_field(path, field).ok()?;
            }
        }
        Some(())
    }

    fn read_field(&mut self, path: String, field: FieldRef) -> planus::Result<()> {
        if field.dictionary()?.is_some() {
            self.categories.insert(path.clone());
        }
        if let Some(TypeRef::Duration(duration)) = field.type_()? {
            let tick = match duration.unit()? {
                TimeUnit::Second => 1_000_000_000,
                TimeUnit::Millisecond => 1_000_000,
                TimeUnit::Microsecond => 1000,
                TimeUnit::Nanosecond => 1,
            };
            self.integers.insert(path, Meaning::Duration(tick));
        } else if let Some(frequency) = frequency(field)? {
            self.integers.insert(path, Meaning::Period(frequency));
        }
        Ok(())
    }
}

/// The frequency of a field of pandas' periods.
fn frequency(field: FieldRef) -> planus::Result<Option<Frequency>> {
    let (mut is_period, mut settings) = (false, Value::Null);
    for entry in field.custom_metadata()?.into_iter().flatten() {
        let entry = entry?;
        match (entry.key()?, entry.value()?) {
            (Some("ARROW:extension:name"), name) => is_period = name == Some("pandas.period"),
            (Some("ARROW:extension:metadata"), Some(json)) => {
                settings = serde_json::from_str(json).unwrap_or_default();
            }
            _ => {}
        }
    }
    Ok(settings["freq"].as_str().filter(|_| is_period).and_then(Frequency::named))
}
