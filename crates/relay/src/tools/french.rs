//! The arguments' descriptions in French. The English ones are the doc comments of their fields.

use schemars::Schema;
use serde_json::Value;

pub fn translate(tool: &str, mut schema: Schema) -> Schema {
    for (argument, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        if let Some(description) = describe(tool, argument) {
            property["description"] = description.into();
        }
    }
    schema
}

fn describe(tool: &str, argument: &str) -> Option<&'static str> {
    Some(match (tool, argument) {
        ("selftest", "to") => "L'agent avec lequel faire un aller-retour.",
        (_, "to") => {
            "Un agent ou plusieurs : claude, codex, antigravity, gemini, pi, ou tout autre que liste `status`. \
             AGENT:CONVERSATION désigne une conversation."
        }
        ("send", "text") => "La demande entière. Le destinataire ne voit rien d'autre de votre conversation.",
        ("reply", "text") => "La réponse.",
        (_, "text") => "Une phrase ou deux, qui remplacent les précédentes.",
        ("close", "topic") => "Le sujet à clore.",
        (_, "topic") => "Regroupe les messages d'un échange. Par défaut : general.",
        (_, "attachments") => "Chemins absolus des fichiers à joindre, de 10 Mo chacun au plus.",
        (_, "deadline") => "Secondes à partir de maintenant après lesquelles la réponse est en retard.",
        (_, "info") => "Ne réveiller personne et n'attendre aucune réponse.",
        (_, "id") => "Le numéro du message.",
        (_, "ids") => "Les numéros donnés par `send`.",
        (_, "outcome") => "Si vous avez fait ce qui était demandé. Par défaut : done.",
        (_, "timeout") => "Secondes d'attente, 600 au plus. Par défaut : 25.",
        (_, "wait") => {
            "Si la boîte est vide, attendre du courrier : ce nombre de secondes (600 au plus), ou 25 si true."
        }
        (_, "limit") => "Combien de messages lister. Par défaut : 20.",
        (_, "offset") => "Le caractère où commencer : le `next` d'une lecture précédente.",
        (_, "attachment") => "Lire cette pièce jointe, d'après son `number`, et non le texte du message.",
        (_, "query") => "Des mots qui doivent tous figurer. C'est du texte simple, sans opérateurs.",
        (_, "before") => "Ne lister que les messages antérieurs à ce numéro.",
        ("reserve" | "file_reservation_paths", "paths") => "Fichiers, dossiers ou motifs, comme `src/**/*.rs`.",
        (_, "paths") => "Fichiers, dossiers ou motifs. Par défaut : tous.",
        (_, "exclusive") => {
            "False les partage : aucune modification n'est refusée, mais nul ne peut les réserver pour lui seul. Par \
             défaut : true."
        }
        (_, "ttl_seconds") => "Secondes avant expiration. Réserver de nouveau les renouvelle. Par défaut : 3600.",
        (_, "reason") => "Montré à l'agent qui s'y heurte.",
        (_, "project_key") => "Le dossier absolu d'où partent les chemins relatifs.",
        (_, "agent_name") => "Ignoré : une réservation est toujours celle de l'appelant.",
        _ => return None,
    })
}
