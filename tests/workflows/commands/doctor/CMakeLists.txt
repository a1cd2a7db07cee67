whyslow_test(doctor whyslow_doctor)
add_dependencies(doctor_test whyslow)
