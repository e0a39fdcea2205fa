//! JSON Lines, or one JSON document that holds the same records in lists.

use serde_json::{Map, Value as Json};

use super::fields::{Fields, Key, Value};
use super::graph::Graph;
use super::{File, front_matter};
use crate::transfer::limits;
use crate::transfer::report::{Cause, quotable};

pub(super) fn read(text: &str, file: &mut File) {
    let mut graph = Graph::default();
    let lines = || text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let first = lines().next().map_or("", |(line, _)| line.trim());
    if first.starts_with('[') || first == "{" || lines().nth(1).is_none() {
        read_document(text, &mut graph, file);
    } else {
        for (line, number) in lines() {
            // Joining two files leaves a byte-order mark, and copying from a list a comma.
            let line = line.trim_start_matches('\u{feff}').trim().trim_end_matches(',');
            if file.is_abandoned {
                break;
            } else if line.len() > limits::RECORD_BYTES {
                file.complain(number, Cause::TooLarge(limits::RECORD_BYTES));
                continue;
            }
            for value in serde_json::Deserializer::from_str(line).into_iter() {
                match value {
                    Ok(value) => unpack(value, number, &mut graph, file),
                    Err(error) => file.complain(number, cause(&error)),
                }
            }
        }
    }
    graph.finish(file);
}

fn read_document(text: &str, graph: &mut Graph, file: &mut File) {
    if text.len() > limits::DOCUMENT_BYTES {
        return file.complain(None, Cause::TooLarge(limits::DOCUMENT_BYTES));
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        line += super::newlines(&text[counted..start]);
        counted = start;
        match values.next() {
            Some(Ok(value)) => unpack(value, line, graph, file),
            Some(Err(error)) => return file.complain(error.line(), cause(&error)),
            None => return,
        }
    }
}

pub(super) fn cause(error: &serde_json::Error) -> Cause {
    if error.is_eof() {
        return Cause::CutOff;
    }
    let message = error.to_string();
    let what = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
    Cause::BadJson(format!("{} at column {}", quotable(what), error.column()))
}

/// A record, a list of them, or the `{"entities": […], "relations": […]}` of `read_graph`.
fn unpack(value: Json, line: usize, graph: &mut Graph, file: &mut File) {
    let records = match value {
        Json::Array(records) => records,
        Json::Object(lists)
            if member(&lists, "entities").is_some_and(Json::is_array)
                && member(&lists, "title").is_none() =>
        {
            let lists = lists.into_iter().filter_map(|(_, list)| {
                if let Json::Array(list) = list { Some(list) } else { None }
            });
            lists.flatten().collect()
        }
        record => vec![record],
    };
    for record in records {
        let outcome = match record {
            _ if file.is_abandoned => return,
            Json::Object(object)
                if object
                    .keys()
                    .any(|name| matches!(Key::of(name), Some(Key::Title | Key::Content))) =>
            {
                row(object, line, file)
            }
            Json::Object(object) => graph.add(&object, line),
            _ => Err(Cause::UnknownRecord),
        };
        if let Err(cause) = outcome {
            file.complain(line, cause);
        }
    }
}

fn row(object: Map<String, Json>, line: usize, file: &mut File) -> Result<(), Cause> {
    let mut fields = Fields::default();
    for (name, json) in object.into_iter().filter(|(_, json)| !json.is_null()) {
        let key = Key::of(&name);
        if key.is_none_or(Key::is_foreign) {
            fields.keep(
                &name,
                &json.as_str().map_or_else(
                    || json.to_string(),
                    |text| front_matter::scalar(text).into_owned(),
                ),
            );
        }
        if let Some(key) = key {
            let value = match &json {
                Json::Array(_) if key.is_list() => texts(&json).map(Value::List),
                _ => plain(&json).map(Value::Text),
            };
            fields.set(
                key,
                &name,
                value.ok_or_else(|| Cause::BadValue(quotable(&name)))?,
                line,
                file,
            );
        }
    }
    fields.finish_row(line, file);
    Ok(())
}

/// A member, whatever the case of its name.
pub(super) fn member<'a>(object: &'a Map<String, Json>, name: &str) -> Option<&'a Json> {
    let is_it = |key: &str| key.trim().replace('_', "").eq_ignore_ascii_case(name);
    object.iter().find(|(key, value)| is_it(key) && !value.is_null()).map(|(_, value)| value)
}

pub(super) fn plain(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.clone()),
        Json::Number(_) | Json::Bool(_) => Some(json.to_string()),
        _ => None,
    }
}

/// A list of texts, or a single one.
pub(super) fn texts(json: &Json) -> Option<Vec<String>> {
    match json {
        Json::Array(items) => items.iter().filter(|item| !item.is_null()).map(plain).collect(),
        single => plain(single).map(|text| vec![text]),
    }
}
