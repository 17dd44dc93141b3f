const storm = require("./storm");

storm.bolt((fields) => fields);
