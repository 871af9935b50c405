//! The rules for Avro.

registry_codes! {
    TypeMismatch = "TYPE_MISMATCH",
    NameMismatch = "NAME_MISMATCH",
    FixedSizeMismatch = "FIXED_SIZE_MISMATCH",
    MissingEnumSymbols = "MISSING_ENUM_SYMBOLS",
    ReaderFieldMissingDefaultValue = "READER_FIELD_MISSING_DEFAULT_VALUE",
    MissingUnionBranch = "MISSING_UNION_BRANCH",
}

rules! {
    SYNTAX = "avro/syntax-error", Invalid, Error, [];
    MALFORMED = "avro/malformed-schema", Invalid, Error, [];
    INVALID_NAME = "avro/invalid-name", Invalid, Error, [];
    DUPLICATE_NAME = "avro/duplicate-name", Invalid, Error, [];
    INVALID_UNION = "avro/invalid-union", Invalid, Error, [];
    INVALID_DEFAULT = "avro/invalid-default", Invalid, Error, [];
    UNKNOWN_TYPE = "avro/unknown-type", Invalid, Error, [];
    AMBIGUOUS_TYPE = "avro/ambiguous-type", Invalid, Error, [];
    TYPE_REDEFINED = "avro/type-redefined", Invalid, Error, [];
    REFERENCE_CYCLE = "avro/reference-cycle", Invalid, Error, [];
    UNRESOLVED_IMPORT = "avro/unresolved-import", Invalid, Error, [];

    WRITER_MISSING_READER_FIELD = "avro/writer-missing-reader-field", Rejection, Error,
        [ReaderFieldMissingDefaultValue];
    TYPE_MISMATCH = "avro/type-mismatch", Rejection, Error, [TypeMismatch];
    NAME_MISMATCH = "avro/name-mismatch", Rejection, Error, [NameMismatch];
    FIXED_SIZE_MISMATCH = "avro/fixed-size-mismatch", Rejection, Error, [FixedSizeMismatch];
    READER_MISSING_ENUM_SYMBOL = "avro/reader-missing-enum-symbol", Rejection, Error, [MissingEnumSymbols];
    READER_MISSING_UNION_BRANCH = "avro/reader-missing-union-branch", Rejection, Error, [MissingUnionBranch];
    AMBIGUOUS_FIELD_ALIAS = "avro/ambiguous-field-alias", Rejection, Error, [];

    READER_MISSING_WRITER_FIELD = "avro/reader-missing-writer-field", Hazard, Warning, [];
    FIELD_RENAMED_WITHOUT_ALIAS = "avro/field-renamed-without-alias", Hazard, Warning, [];
    FIELD_ALIAS_MISAPPLIED = "avro/field-alias-misapplied", Hazard, Warning, [];
    LOGICAL_TYPE_CHANGED = "avro/logical-type-changed", Hazard, Warning, [];
    LOSSY_PROMOTION = "avro/lossy-promotion", Hazard, Warning, [];
    ENUM_SYMBOL_READ_AS_DEFAULT = "avro/enum-symbol-read-as-default", Hazard, Warning, [];
    NAMESPACE_CHANGED = "avro/namespace-changed", Hazard, Warning, [];
    DEFAULT_NOT_FIRST_BRANCH = "avro/default-not-first-branch", Hazard, Warning, [];
    MASKED_BREAK = "avro/masked-break", Hazard, Warning, [];

    DEFAULT_DOES_NOT_FIT = "avro/default-does-not-fit", Lint, Warning, [];
    MISPLACED_LOGICAL_TYPE = "avro/misplaced-logical-type", Lint, Warning, [];
    REFUSED_BY_IDL_COMPILER = "avro/refused-by-idl-compiler", Lint, Warning, [];
}
