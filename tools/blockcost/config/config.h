/* `blockcost config`: where the plugin is, and how to load it. */
#ifndef BLOCKCOST_CONFIG_H
#define BLOCKCOST_CONFIG_H

int config_command(int argc, char **argv);

#endif
