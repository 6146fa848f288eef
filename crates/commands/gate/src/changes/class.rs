//! The classes of change. `docs/baselines.md` lists each.

use mcp_parity_model::Impact;

macro_rules! classes {
    ($($impact:ident { $($name:ident $id:literal $($fix:literal)?;)* })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Class {
            $($($name,)*)*
        }

        impl Class {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            /// The `rule` of its changes.
            pub fn id(self) -> &'static str {
                match self {
                    $($(Self::$name => $id,)*)*
                }
            }

            pub(crate) fn impact(self) -> Impact {
                match self {
                    $($(Self::$name => Impact::$impact,)*)*
                }
            }

            /// What to do about it; empty for a safe one.
            pub fn fix(self) -> &'static str {
                match self {
                    $($(Self::$name => concat!($($fix)?),)*)*
                }
            }
        }
    };
}

classes! {
    Breaking {
        ToolRemoved "tool-removed" "Keep the tool, and say in its description what replaces it.";
        ToolRenamed "tool-renamed" "Keep the old name beside the new one.";
        RequiredInputAdded "required-input-added" "Make the argument optional, with a default.";
        InputRemoved "input-removed" "Go on accepting the argument.";
        InputTypeNarrowed "input-type-narrowed" "Accept the old type as well.";
        InputConstrained "input-constrained" "Loosen the constraint again.";
        EnumValueRemoved "enum-value-removed" "Go on accepting the value.";
        EnumRestricted "enum-restricted"
            "Name the usual values in the description, and accept the others.";
        ExtraInputsRejected "extra-inputs-rejected" "Ignore unknown arguments, as before.";
        TaskRequired "task-required" "Set `taskSupport` to `optional`.";
        OutputSchemaRemoved "output-schema-removed"
            "Go on returning structured content, with its schema.";
        OutputPropertyRemoved "output-property-removed" "Go on returning the property.";
        OutputPropertyRetyped "output-property-retyped"
            "Keep the type, and add a property for the new one.";
        OutputPropertyOptional "output-property-optional" "Always return the property.";
        PromptRemoved "prompt-removed" "Keep the prompt.";
        PromptArgumentRequired "prompt-argument-required" "Make the argument optional.";
        ResourceRemoved "resource-removed" "Go on serving the address.";
        ListRemoved "list-removed" "Go on declaring the capability.";
        CapabilityRemoved "capability-removed" "Go on declaring the capability.";
        TransportDowngraded "transport-downgraded" "Go on serving Streamable HTTP.";
        RevisionDropped "revision-dropped" "Go on speaking the revision that clients use.";
        AuthorizationRequired "authorization-required"
            "Keep the open endpoint until its clients have credentials.";
        OauthMetadataRemoved "oauth-metadata-removed"
            "Go on serving the metadata, which clients need to log in.";
    }
    Risky {
        InputRemovedIgnored "input-removed-ignored"
            "Make sure that callers who still send it lose nothing.";
        InputDefaultChanged "input-default-changed"
            "Make sure that callers who leave it out want the new default.";
        OptionalInputConstrains "optional-input-constrains"
            "Make sure that no caller sends that name with another meaning.";
        InputLimitedToSafeIntegers "input-limited-to-safe-integers"
            "Make sure that no caller sends larger integers.";
        SchemaUnclassified "schema-unclassified" "Compare the two schemas at that place.";
        OutputSchemaAdded "output-schema-added"
            "Make sure that every result fits: clients now check it.";
        OutputPropertyUnexpected "output-property-unexpected"
            "Make sure that no client checks results against the old schema.";
        OutputEnumValueAdded "output-enum-value-added"
            "Make sure that clients cope with a value that they do not know.";
        OutputLoosened "output-loosened" "Make sure that no client relies on the old limit.";
        DescriptionChanged "description-changed" "Try whether a model still uses it as meant.";
        AnnotationRisk "annotation-risk" "Restore the hint, unless the tool has changed: hosts will ask for approval more often.";
        DefinitionChanged "definition-changed" "Make sure that no host relies on the old value.";
        PromptArgumentRemoved "prompt-argument-removed" "Go on accepting the argument.";
        ResourceTypeChanged "resource-type-changed" "Make sure that clients can read the new type.";
        CapabilityChanged "capability-changed" "Declare it as before, unless no client relies on the old value.";
        TransportChanged "transport-changed" "Go on serving the old transport as well.";
        RevisionLowered "revision-lowered" "Make sure that no client needs the newer revision.";
        AuthorizationDropped "authorization-dropped"
            "Make sure that the server is meant to be open.";
        OauthMetadataChanged "oauth-metadata-changed"
            "Make sure that existing tokens and clients still work.";
        LatencyIncreased "latency-increased" "Find out what made it slower.";
        FindingWorse "finding-worse" "See the reason in the newer report.";
        DecisionWorse "decision-worse" "See the reasons in the newer report.";
    }
    Safe {
        ToolAdded "tool-added";
        OptionalInputAdded "optional-input-added";
        InputNowOptional "input-now-optional";
        InputTypeLoosened "input-type-loosened";
        InputRelaxed "input-relaxed";
        EnumValueAdded "enum-value-added";
        EnumRelaxed "enum-relaxed";
        ExtraInputsAccepted "extra-inputs-accepted";
        InputGuidanceChanged "input-guidance-changed";
        OutputPropertyAdded "output-property-added";
        OutputTypeNarrowed "output-type-narrowed";
        OutputEnumValueRemoved "output-enum-value-removed";
        OutputConstrained "output-constrained";
        OutputGuidanceChanged "output-guidance-changed";
        DescriptionReworded "description-reworded";
        TitleChanged "title-changed";
        AnnotationChanged "annotation-changed";
        PromptAdded "prompt-added";
        PromptArgumentAdded "prompt-argument-added";
        PromptArgumentOptional "prompt-argument-optional";
        ResourceAdded "resource-added";
        CapabilityAdded "capability-added";
        RevisionRaised "revision-raised";
        FindingResolved "finding-resolved";
    }
}
