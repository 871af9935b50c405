//! Rules for Protobuf.

registry_codes! {
    PackageChanged = "PACKAGE_CHANGED",
    MessageRemoved = "MESSAGE_REMOVED",
    FieldNamedTypeChanged = "FIELD_NAMED_TYPE_CHANGED",
    FieldScalarKindChanged = "FIELD_SCALAR_KIND_CHANGED",
    FieldKindChanged = "FIELD_KIND_CHANGED",
    FieldNumericLabelChanged = "FIELD_NUMERIC_LABEL_CHANGED",
    RequiredFieldAdded = "REQUIRED_FIELD_ADDED",
    RequiredFieldRemoved = "REQUIRED_FIELD_REMOVED",
    OneofFieldRemoved = "ONEOF_FIELD_REMOVED",
    MultipleFieldsMovedToOneof = "MULTIPLE_FIELDS_MOVED_TO_ONEOF",
    FieldMovedToExistingOneof = "FIELD_MOVED_TO_EXISTING_ONEOF",
}

rules! {
    SYNTAX_ERROR = "protobuf/syntax-error", Invalid, Error, [];
    UNKNOWN_TYPE = "protobuf/unknown-type", Invalid, Error, [];
    DUPLICATE_NAME = "protobuf/duplicate-name", Invalid, Error, [];
    IMPORT_CYCLE = "protobuf/import-cycle", Invalid, Error, [];
    EDITION = "protobuf/edition", Invalid, Error, [];
    UNSUPPORTED_SYNTAX = "protobuf/unsupported-syntax", Invalid, Error, [];

    PACKAGE_CHANGED = "protobuf/package-changed", Rejection, Error, [PackageChanged];
    READER_MISSING_WRITER_MESSAGE = "protobuf/reader-missing-writer-message", Rejection, Error, [MessageRemoved];
    MESSAGE_RENAMED = "protobuf/message-renamed", Rejection, Error, [FieldNamedTypeChanged, MessageRemoved];
    FIELD_TYPE_CHANGED = "protobuf/field-type-changed", Rejection, Error,
        [FieldScalarKindChanged, FieldKindChanged, FieldNamedTypeChanged];
    FIELD_LABEL_CHANGED = "protobuf/field-label-changed", Rejection, Error, [FieldNumericLabelChanged];
    WRITER_MISSING_REQUIRED_FIELD = "protobuf/writer-missing-required-field", Rejection, Error,
        [RequiredFieldAdded];
    READER_MISSING_REQUIRED_FIELD = "protobuf/reader-missing-required-field", Rejection, Error,
        [RequiredFieldRemoved];
    REQUIRED_FIELD_RENUMBERED = "protobuf/required-field-renumbered", Rejection, Error,
        [RequiredFieldAdded, RequiredFieldRemoved];
    READER_MISSING_ONEOF_FIELD = "protobuf/reader-missing-oneof-field", Rejection, Error, [OneofFieldRemoved];
    FIELDS_MOVED_INTO_ONEOF = "protobuf/fields-moved-into-oneof", Rejection, Error,
        [MultipleFieldsMovedToOneof, FieldMovedToExistingOneof];

    INTEGER_MISREAD = "protobuf/integer-misread", Hazard, Warning, [];
    BYTES_READ_AS_STRING = "protobuf/bytes-read-as-string", Hazard, Warning, [];
    REPEATED_READ_AS_SINGLE = "protobuf/repeated-read-as-single", Hazard, Warning, [];
    READER_REQUIRES_OPTIONAL_FIELD = "protobuf/reader-requires-optional-field", Hazard, Warning, [];
    UNCHECKED_TYPE_CHANGE = "protobuf/unchecked-type-change", Hazard, Warning, [];
    FIELD_RENUMBERED = "protobuf/field-renumbered", Hazard, Warning, [];
    ONEOFS_MERGED = "protobuf/oneofs-merged", Hazard, Warning, [];
    ENUM_VALUE_RENUMBERED = "protobuf/enum-value-renumbered", Hazard, Warning, [];
    READER_MISSING_ENUM_VALUE = "protobuf/reader-missing-enum-value", Hazard, Warning, [];
    DEFAULT_CHANGED = "protobuf/default-changed", Hazard, Warning, [];
    FIELD_RENAMED = "protobuf/field-renamed", Hazard, Note, [];
    ENUM_VALUE_RENAMED = "protobuf/enum-value-renamed", Hazard, Note, [];
    JSON_TYPE_CHANGED = "protobuf/json-type-changed", Hazard, Note, [];

    NUMBER_NOT_RESERVED = "protobuf/number-not-reserved", Lint, Warning, [];
    NUMBER_REUSED = "protobuf/number-reused", Lint, Warning, [];
    IMPORT_NOT_FOUND = "protobuf/import-not-found", Lint, Warning, [];
    REFUSED_BY_PROTOC = "protobuf/refused-by-protoc", Lint, Warning, [];
    LEADING_ZERO = "protobuf/leading-zero", Lint, Warning, [];
}
