# Writes the manual PAGE from TOOL's own --help texts, so that the two never disagree.
function(read_help variable)
  execute_process(COMMAND ${TOOL} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(append_verbatim text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  file(APPEND ${PAGE} ".nf\n${text}.fi\n")
endfunction()

cmake_path(GET TOOL FILENAME name)
string(TOUPPER ${name} title)
read_help(overview)
string(REGEX MATCH "^Usage: ([^\n]*)\n([^\n]*)" _ "${overview}")
file(WRITE ${PAGE} ".TH ${title} 1 \"\" \"blockcost ${VERSION}\"\n"
                   ".SH NAME\n${name} \\- ${CMAKE_MATCH_2}\n.SH SYNOPSIS\n${CMAKE_MATCH_1}\n"
                   ".SH COMMANDS\n")
string(REGEX MATCHALL "\n  [a-z]+" commands "${overview}")
foreach(command ${commands})
  string(STRIP ${command} command)
  read_help(text ${command})
  file(APPEND ${PAGE} ".SS ${command}\n")
  append_verbatim("${text}")
endforeach()
file(APPEND ${PAGE} ".SH EXIT STATUS\n0 on success, 1 if a comparison finds a regression, and 2 "
                    "after an error.\n.SH SEE ALSO\nThe full manual is in share/doc/blockcost/docs, "
                    "under the prefix where ${name} is installed.\n")
