mod files;
mod made_up;
mod schema;
mod terminal;
